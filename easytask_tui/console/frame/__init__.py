"""What every full screen has around its own part: header, banner, notices and footer."""
