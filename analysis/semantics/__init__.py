"""Looking into semantic spaces, and plots of them and of ICE."""
