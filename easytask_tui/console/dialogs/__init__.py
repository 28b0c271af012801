"""What opens over a screen: questions, help and the palette."""
