# The boxed game with piggybacking: the next player may take over your total and the dice that you left.
target: 10000
opening: 500
ending: final-round
piggyback: true
scoring:
  one: 100
  five: 50
  triples: [300, 200, 300, 400, 500, 600]
  four_of_a_kind: 1000
  five_of_a_kind: 2000
  six_of_a_kind: 3000
  straight: 1500
  three_pairs: 1500
  four_and_pair: 1500
  two_triples: 2500
