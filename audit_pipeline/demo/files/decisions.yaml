- name: coupon-sunset
  rule: D05
  event: Coupon Entered
  owner: checkout@example.com
  reason: The old coupon field stays until the gift cards launch.
  expires: $in_60_days
- name: ios-beta
  rule: D07
  event: Checkout Started
  owner: checkout@example.com
  reason: Only the iOS beta leaves the currency out.
  expires: $in_30_days
  max_share: 5
