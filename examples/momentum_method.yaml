benchmark:
  searches:
    momentum:
      method: examples.momentum_method:Momentum
      arguments: {kept: 0.9}
