# The dice of Kingdom Come: Deliverance II, with the weights of the faces 1 to 6.
# The figures are those of kinds.json in KCD-Synced/KCDS (commit 1279832), which was built from the game's files. Most were
# first taken from Gaetarra/kcd2-dice-calculator (commit 7ee2b92), which agrees on all but seven dice.
# Some published list differs on each of the disputed dice.
aranka: {title: "Aranka's die", weights: [6, 1, 6, 1, 6, 1]}
balatro: {title: "Balatro's die", weights: [1, 1, 1, 1, 1, 1], joker: true}
cautious-cheater: {title: "Cautious cheater's die", weights: [5, 3, 2, 3, 5, 3]}
ci: {title: "Ci die", weights: [1, 1, 1, 1, 1, 2], disputed: true}
devils-head: {title: "Devil's head die", weights: [1, 1, 1, 1, 1, 1], joker: true}
even: {title: "Even die", weights: [1, 4, 1, 4, 1, 4]}
favourable: {title: "Favourable die", weights: [6, 0, 1, 1, 6, 4]}
fer: {title: "Fer die", weights: [1, 1, 1, 1, 1, 2], disputed: true}
greasy: {title: "Greasy die", weights: [3, 2, 3, 2, 3, 4]}
grimy: {title: "Grimy die", weights: [1, 5, 1, 1, 7, 1]}
grozav: {title: "Grozav's lucky die", weights: [1, 10, 1, 1, 1, 1]}
heavenly-kingdom: {title: "Heavenly Kingdom die", weights: [7, 2, 2, 2, 2, 4]}
holy-trinity: {title: "Holy Trinity die", weights: [4, 5, 7, 1, 1, 1], disputed: true}
hugo: {title: "Hugo's die", weights: [1, 1, 1, 1, 1, 1]}
king: {title: "King's die", weights: [4, 6, 7, 8, 4, 3]}
lousy-gambler: {title: "Lousy gambler's die", weights: [2, 3, 2, 3, 7, 3]}
lu: {title: "Lu die", weights: [1, 1, 1, 1, 1, 2], disputed: true}
lucky: {title: "Lucky die", weights: [6, 1, 2, 3, 4, 6]}
mathematician: {title: "Mathematician's die", weights: [4, 5, 6, 7, 1, 1]}
misfortune: {title: "Die of misfortune", weights: [1, 5, 5, 5, 5, 1]}
molar: {title: "Molar die", weights: [1, 1, 1, 1, 1, 1]}
monk: {title: "Monk's die", weights: [8, 8, 1, 1, 1, 1]}
mother-of-pearl: {title: "Mother-of-pearl die", weights: [3, 1, 1, 1, 3, 3]}
odd: {title: "Odd die", weights: [4, 1, 4, 1, 4, 1]}
ordinary: {title: "Ordinary die", weights: [1, 1, 1, 1, 1, 1]}
painted: {title: "Painted die", weights: [3, 1, 1, 1, 6, 3], disputed: true}
painter-b: {title: "Painter's die B", weights: [1, 3, 2, 2, 2, 1]}
painter-g: {title: "Painter's die G", weights: [1, 3, 2, 2, 2, 1]}
painter-r: {title: "Painter's die R", weights: [1, 3, 2, 2, 2, 1]}
pie: {title: "Pie die", weights: [6, 1, 3, 3, 0, 0]}
premolar: {title: "Premolar die", weights: [1, 1, 1, 1, 1, 1]}
sad-greaser: {title: "Sad Greaser's die", weights: [6, 6, 1, 1, 6, 3], disputed: true}
shrinking: {title: "Shrinking die", weights: [2, 1, 1, 1, 1, 3]}
st-antiochus: {title: "Saint Antiochus' die", weights: [3, 1, 6, 1, 1, 3], disputed: true}
st-stephen: {title: "St. Stephen's die", weights: [1, 1, 1, 1, 1, 1]}
strip: {title: "Strip die", weights: [4, 2, 2, 2, 3, 3]}
tengri: {title: "Tengri's die", weights: [2, 1, 1, 1, 1, 1], joker: true, disputed: true}
trinity: {title: "Trinity die", weights: [2, 1, 4, 1, 2, 1], disputed: true}
unbalanced: {title: "Unbalanced die", weights: [3, 4, 1, 1, 2, 1]}
unlucky: {title: "Unlucky die", weights: [1, 3, 2, 2, 2, 1]}
wagoner: {title: "Wagoner's die", weights: [1, 5, 6, 2, 2, 2]}
weighted: {title: "Weighted die", weights: [10, 1, 1, 1, 1, 1]}
wisdom-tooth: {title: "Wisdom tooth die", weights: [1, 1, 1, 1, 1, 1]}
