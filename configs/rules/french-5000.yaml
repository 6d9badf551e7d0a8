# The French 5000, after the French Wikipedia's article: five dice, and 5,000 must be hit exactly.
target: 5000
dice: 5
opening: 750
ending: exact-target
must_hold_all: true
roll_hot_dice: true
scoring:
  one: 100
  five: 50
  triples: [1000, 200, 300, 400, 500, 600]
  low_straight: 750
  high_straight: 750
