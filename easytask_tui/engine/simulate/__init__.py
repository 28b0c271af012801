"""The engine on a virtual clock: simulations, previews and forecasts."""
