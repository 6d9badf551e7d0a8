# Greed, as GREED_RULES.txt of the Ruby Koans has it: five dice, and every die that scores is set aside.
target: 3000
dice: 5
opening: 300
ending: final-round
must_hold_all: true
scoring:
  one: 100
  five: 50
  triples: [1000, 200, 300, 400, 500, 600]
