"""Closed-class words: they never update an expectation and are never context words."""

_LISTS = {
    "en": """
    a an the this that these those some any no every each either neither both all another other
    others such much many more most less least few fewer several enough
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
    himself she her hers herself it its itself they them their theirs themselves one oneself
    thou thee thy thine ye
    someone somebody something anyone anybody anything everyone everybody everything nobody
    nothing none who whom whose what which whoever whatever whichever
    when where why how whenever wherever however whereas whereby there here then thus hence
    therefore and or but nor so yet if because although though while whilst unless until till
    whether than as since
    of in on at by for with without within to from into onto upon about above across after
    against along amid among amongst around before behind below beneath beside besides between
    beyond despite down during except off out over per through throughout toward towards under
    underneath unlike unto up versus via
    be am is are was were been being have has had having do does did doing can cannot could may
    might must shall should will would ought
    not n't never ever also too very quite rather just only even else
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't
    needn't shan't shouldn't wasn't weren't won't wouldn't
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's
    she'd she'll it's it'd it'll they're they've they'd they'll that's that'd that'll there's
    there'll here's who's who'd who'll what's what're where's how's let's could've would've
    should've tis twas ll ve re em im ive dont didnt doesnt isnt wasnt cant thats youre
    oh ah uh um er hmm yes yeah ok okay
    """,
    "de": """
    der die das des dem den ein eine einer eines einem einen kein keine dieser diese dies dieses
    jener jene jeder jede alle alles manche solche welcher welche einige viel viele mehr beide
    ich mich mir du dich dir er ihn ihm sie ihr ihnen es wir uns euch sich man mein dein sein
    unser euer ihre seine meine jemand niemand etwas nichts wer wen wem wessen was dessen deren
    wo wann warum wie da dann hier dort daher darum dabei damit dazu davon darauf
    und oder aber denn sondern doch dass daß weil wenn als ob obwohl während bevor nachdem bis
    an am ans auf aus außer bei beim durch für gegen hinter in im ins mit nach neben ohne seit
    über um unter von vom vor wegen zu zum zur zwischen trotz ab
    bin bist ist sind seid war waren gewesen haben hat hatte werden wird wurde worden können
    kann müssen muss sollen soll wollen will dürfen darf mögen
    nicht nie auch nur noch schon sehr so ja nein
    """,
    "fr": """
    le la les l un une des du de d au aux ce cet cette ces c mon ma mes ton ta tes son sa ses
    notre nos votre vos leur leurs quel quelle chaque tout tous toute toutes aucun quelque
    plusieurs autre même
    je j me m moi tu te t toi il elle on nous vous ils elles se s soi lui eux y en cela ça ceci
    celui celle ceux qui que qu quoi dont où lequel rien quand comment pourquoi ici là
    et ou mais donc or ni car si comme parce puisque lorsque alors puis
    à dans par pour sur sous avec sans chez entre vers contre depuis pendant avant après devant
    derrière selon parmi dès jusque jusqu'à
    être suis es est sommes êtes sont était avoir ai as a avons avez ont avait pouvoir devoir
    c'est n'est qu'il qu'elle d'un d'une ne n pas plus moins jamais très trop aussi oui non
    """,
    "es": """
    el la los las lo un una uno unos unas al del este esta esto ese esa eso aquel aquella mi tu
    su sus nuestro vuestro cada todo otro alguno ninguno mucho poco mismo
    yo me mí tú te ti él ella ello ellos ellas nosotros vosotros usted nos os le les se sí algo
    nada alguien nadie que qué quien quién cual cuál cuyo donde dónde cuando cuándo como cómo
    aquí allí y e o u ni pero sino si porque aunque pues mientras
    a ante bajo con contra de desde durante en entre hacia hasta para por según sin sobre tras
    ser es son era fue estar está haber ha han hay poder deber no nunca muy más menos también ya
    """,
}


def function_words_of(language: str | None) -> frozenset[str]:
    """The built-in list, which is empty for most languages."""
    return frozenset(_LISTS.get(language or "", "").split())
