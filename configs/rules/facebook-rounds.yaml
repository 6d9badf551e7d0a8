# Facebook Farkle's ten rounds. The target is for a player who is alone: perfect play reaches it half the time.
target: 5650
min_bank: 300
ending: rounds
rounds: 10
penalty: {farkles: 3, points: 500, floor: -2500}
scoring:
  one: 100
  five: 50
  triples: [1000, 200, 300, 400, 500, 600]
  four_of_a_kind: [2000, 400, 600, 800, 1000, 1200]
  five_of_a_kind: [3000, 600, 900, 1200, 1500, 1800]
  six_of_a_kind: [4000, 800, 1200, 1600, 2000, 2400]
  straight: 1500
  three_pairs: 750
