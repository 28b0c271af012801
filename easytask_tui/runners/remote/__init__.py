"""Running attempts on other hosts.

Celery carries only an offer to a queue. A worker that gets one bids for the attempt, and the scheduler
gives it to the first bidder and stores that before it says so. However often the broker repeats a message,
and whatever it forgets, one worker runs the attempt.

After that, each side states all that it knows, again and again: a worker what it
holds, and the scheduler what should become of each. Any message may be lost, and the broker stores none.
"""
