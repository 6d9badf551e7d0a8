# Five dice to 5,000, where five of a kind wins, as in David Krecklow's D5000.
target: 5000
dice: 5
opening: 500
ending: final-round
scoring:
  one: 100
  five: 50
  triples: [1000, 200, 300, 400, 500, 600]
  five_of_a_kind: win
  low_straight: 1500
  high_straight: 1500
