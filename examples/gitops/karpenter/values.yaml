settings:
  clusterName: shop
  interruptionQueue: shop
