"""Running attempts on other hosts.

An agent on the host and the scheduler exchange messages, over SSH or through a broker. The scheduler offers
an attempt, and an agent that gets the offer bids. The scheduler gives it to the first bidder, and stores that before
it says so. The only agent for a name bids with every status. However often a message is repeated, and whatever is
lost, one agent runs the attempt.

After that, each side repeats all that it knows. An agent sends the status of each attempt that it holds, and the
scheduler replies with a decision for each. So any message may be lost, and none needs storing.

`agent.py` and all that it imports are sent to SSH hosts, and keep to the standard library of Python 3.9.
"""
