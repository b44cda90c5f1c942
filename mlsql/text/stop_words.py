"""Short lists of function words, for `stop_words="english"` and `"portuguese"`."""

STOP_WORDS = {
    "english": """a an the this that these those some any each every no all both other such
        i me my mine we us our ours you your yours he him his she her hers it its they them their theirs
        myself ourselves yourself himself herself itself themselves who whom whose which what
        am is are was were be been being have has had having do does did doing
        will would shall should can could may might must not nor and or but if so than as because while
        of in on at to for from by with about into over under between through upon up down out off
        here there when where why how then also too very only just more most s t d ll m re ve""".split(),
    "portuguese": """o a os as um uma uns umas de do da dos das em no na nos nas num numa por pelo pela pelos pelas
        ao à aos às para com sem sob sobre entre até e ou mas nem que se como porque quando onde
        eu tu ele ela nós vós eles elas você vocês me te lhe lhes vos meu minha teu tua seu sua seus suas nosso nossa
        este esta isto esse essa isso aquele aquela aquilo qual quem
        é são era eram foi foram ser está estão estava ter tem tinha há não já mais muito também só""".split(),
}
