"""What each person may choose: keys, a theme, the mouse."""
