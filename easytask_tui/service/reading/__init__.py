"""All that the console and the commands read, whether the scheduler is here or on another machine."""
