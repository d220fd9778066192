//! What the language of game files means, and what it says of mistakes.

use crate::support::{Sandbox, assert_close, assert_has, number};

const HEAD: &str = "[parameters]\ngoal = 10\n[tables]\njumps = { 6 = 12, 2 = 3 }\n[player]\nscore = 0\n[counters]\nsixes = 0\n[rules]\n";

/// The rules start on line 11.
fn with_rules(rules: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", format!("{HEAD}turn = \"\"\"\n{rules}\n\"\"\"\n"));
    sandbox
}

/// Each is tried as a constant, which the compiler evaluates, and on the machine.
#[test]
fn formulas_mean_what_the_manual_says() {
    let truths = [
        "0.1 + 0.2 == 0.3 and 1 / 3 * 3 == 1 and 7 / 2 == 3.5",
        "-2 ** 2 == -4 and 2 ** 3 ** 2 == 512 and 2 ** -1 == 0.5 and 10 - 3 - 2 == 5",
        "10 ** 30 + 1 > 10 ** 30 and 9223372036854775807 + 1 - 1 == 9223372036854775807",
        "-7 % 3 == 2 and 7 % -3 == 1 and 5.5 % 2 == 1.5",
        "round(2.5) == 3 and round(-0.5) == -1 and floor(-0.5) == -1 and ceil(0.07 * 100) == 7",
        "sqrt(9 / 4) == 1.5 and sqrt(2) ** 2 == 2 and floor(exp(log(7))) == 7 and abs(-3) == 3",
        "'Bird' == 'bird' and '1' != 1 and true != 1 and none == none and true + true == 2",
        "1 + 1..2 + 2 == [2, 3, 4] and 3..2 == [] and 4 in 1..4 and 2.5 not in 1..4",
        "not 'bird' in 1..4 and 'dog' in [1, 'DOG'] and 5 in 1..1e15 and [1] in [[1], 2]",
        "6 in jumps and 12 not in jumps and jumps[1 + 1] == 3 and len(jumps) == 2",
        "sum([1, 2.5]) == 3.5 and sum([]) == 0 and min([3, 1]) == 1 and max(1, 4, 2) == 4",
        "count([1, 2, 1], 1) == 2 and find([5, 6, 6], 6) == 2 and find([5], 7) == 0",
        "fill(2, [0]) == [[0], [0]] and [1] + [2] == [1, 2] and [[1, 2], [3, 4]][2][1] == 3",
        "[5, 6, 7][ 2 ..3] == [6, 7] and [5][ 2 ..1] == [] and jumps[[6, 2 ]] == [12, 3]",
        "sort([3, 1, 2]) == [1, 2, 3] and sort(['b', 'A']) == ['a', 'b']",
        "(true or 1 / 0 > 1) and not (false and 1 / 0 > 1) and if(1 > 2, 1 / 0, 5) == 5",
        "roll(6, 0) == [] and roll(1, 2) == [1, 1] and pick([0, 3, 0]) == 2 and not chance(0)",
    ];
    for truth in truths {
        // Adding the score, which is 0, keeps each number that follows a space from being a constant.
        let mut live = String::new();
        for word in truth.split(' ') {
            live += &if word.parse::<u32>().is_ok() {
                format!("({word} + score) ")
            } else {
                format!("{word} ")
            };
        }
        let row = with_rules(&format!("if {truth}:\n  if {live}: win\nend"))
            .json("run game.toml --games 1");
        assert!(row["p_first"] == 1.0 && row["sim_win"][0] == 1.0, "{truth}");
    }
}

/// The counter shows what the statements computed.
#[test]
fn statements_mean_what_the_manual_says() {
    let cases = [
        ("let a = [1, 2]; let b = a; b[1] = 9; sixes += sum(a) + 10 * sum(b)", 113.0),
        ("let a = fill(2, [1, 1]); a[2][1] += 4; a[1] = [0]; sixes += a[2][1] + len(a[1])", 6.0),
        ("let m = jumps; m[4] = 1; for key in m: sixes += key * m[key]", 82.0),
        ("let x = 1\nif true:\n\tlet x = 5\n\tx *= 2\nsixes += x", 1.0),
        (
            "let n = 27\nwhile n > 1:\n  if n % 2 == 0: n /= 2\n  else: n = 3 * n + 1\n  sixes += 1",
            111.0,
        ),
        (
            "if score > 0: sixes += 1; sixes += 2\nelse if score < 0: sixes += 4\nelse: sixes += 8",
            8.0,
        ),
        ("if score > 0: sixes += 1 else: sixes += 2", 2.0),
        ("score += 1; sixes += score\nif score < 4: again", 10.0),
        (
            "let roll = 3; let end = 4; let next = 5; end += roll(1); sixes += roll + end + next",
            13.0,
        ),
        ("LET Goal = goal + sum([1,  # a comment\n   2]); sixes += GOAL", 13.0),
        ("for i in 1..30: score += roll(6)\nsixes += score * score", 105.0 * 105.0 + 87.5),
        ("let a = roll(2); sixes += a * (roll(2) + roll([0, a])) + roll(3, 0 * a + 1)[1]", 5.5),
        ("for who in others: who.score += who * roll(1); sixes += who.score * who", 13.0),
        ("for who in others: who -= 1; sixes += who", 3.0),
        ("sixes += roll(6, 2)[1]", 161.0 / 36.0),
        ("sixes += count(roll(['a', 'a', 'b'], 30), 'a')", 20.0),
        ("if roll(['z', 'a'], 2) == ['z', 'a']: sixes += 1", 0.5),
        (
            "for who in everyone: who.score = who\nsixes += 100 * next.score + 10 * previous.score + sum(others.score)",
            235.0,
        ),
    ];
    for (rules, total) in cases {
        let row = with_rules(&format!("{rules}\nend")).json("run game.toml --players 3 --games 0");
        assert_close(number(&row["total_sixes"]), total, 1e-12);
    }
}

#[test]
fn a_beginners_mistakes_are_named_with_their_line() {
    let mistakes: [(&str, &[&str]); 29] = [
        ("scroe += 1; win", &["game.toml:11", "there is no `scroe`", "did you mean `score`?"]),
        ("if score = 3: win", &["game.toml:11", "compare with `==`"]),
        ("score == 3; win", &["assign with one `=`"]),
        ("if score > 3 win", &["expected `:`"]),
        ("if score > 3:\nwin", &["nothing follows this `:`"]),
        ("if score > 3:\n\tscore = 0\n    win", &["game.toml:13", "mix tabs with spaces"]),
        ("score += 1\n  win", &["game.toml:12", "lines up with no block"]),
        ("if score > 3: win\nelif score < 0: stop", &["write `else if`"]),
        ("score += 1\nelse: win", &["belongs to no `if`"]),
        ("score += roll(6)", &["no way to end"]),
        ("player.score += 1; win", &["write the name alone"]),
        (
            "score += roll(6)\nif score == goal: win",
            &["trial games had not ended", "`score` keeps growing", "`>=`"],
        ),
        (
            "for i in 1..20: score += roll(2)\nif 1 / (score - 40) > 0: win\nend",
            &["divides by zero", "from score = 0", "rolls 2, 2, 2, 2"],
        ),
        ("score += 2d6; win", &["sum(roll(6, 2))"]),
        ("score += random(6); win", &["the random functions are `roll(6)`"]),
        ("score += roll(6, 2); win", &["needs a number, not the list [1, 1]", "sum(list)"]),
        ("let score = roll(6); win", &["already declared", "leave out `let`"]),
        ("if true: let x = 1\nscore = x; win", &["lasts to the end of its block"]),
        ("goal -= 1; win", &["`goal` cannot be changed"]),
        ("if sixes > 2: win", &["`sixes` is a counter"]),
        ("if roll(['up', 'down']) == up: win", &["a string goes in quotes: 'up'"]),
        ("if score == 1 or 2: win", &["needs true or false, not 2"]),
        ("if chance(30): win", &["30% is written 0.3"]),
        (
            "while score < 9: score += roll(6)\nwin",
            &["cannot be used in a `while` loop", "`again`"],
        ),
        (
            "while score < 9: sixes += 1\nwin",
            &["game.toml:11", "still going after 5,000,000 steps"],
        ),
        ("score = roll(2)\nif score == 3: win\nagain", &["game.toml:13", "`again` never stops"]),
        (
            "score += roll(3)\nif [7, 8][score - 1] == 9: win",
            &["index 0 is out of range", "from score = 0", "rolls 1", "indexed from 1"],
        ),
        ("score = jumps[roll(6)]; win", &["has no key 1, only 2 and 6"]),
        (
            "score += roll(6)\nif score < 0: win",
            &["no simulated game came to an end", "`score` keeps growing"],
        ),
    ];
    for (rules, parts) in mistakes {
        with_rules(rules).run("run game.toml").says(2, parts);
    }
}

#[test]
fn slips_that_leave_a_game_playable_get_a_warning() {
    let warnings = |rules: &str| with_rules(rules).run("run game.toml --games 0").ok().stderr;
    let sound = "let spin = roll(['bird', 'dog'])\nif spin in ['bird'] and goal > 0: win";
    assert_eq!(warnings(sound), "");
    assert_has(
        &warnings(&sound.replace("['bird']", "['brid']")),
        &["game.toml:12: no value in this game is ever 'brid'; did you mean 'bird'?"],
    );
    assert_has(&warnings(&sound.replace("goal", "10")), &["never use the parameter `goal`"]);
    assert_has(&warnings("if sum(roll(1, 6)) < goal: win"), &["6 dice of one face"]);
    assert_has(
        &warnings("if others.score != goal - 10 or others.score == score: win"),
        &["use `in`"],
    );
}

#[test]
fn mistakes_in_the_sections_are_named() {
    let mistakes = [
        ("[players]\nx = 0", "did you mean `player`?"),
        ("[parameters]\nmean = 3", "such as `my_mean`"),
        ("[parameters]\nseed = 3", "a parameter of every game"),
        ("[parameters]\ndie = 6", "such as `faces`"),
        ("[parameters]\nsizes = [1, 2]", "goes in [tables]"),
        ("[parameters]\nmode = 'fast'", "\"'fast'\""),
        ("[player]\nx = 'roll(6)'", "cannot be used before the game starts"),
        ("[player]\nx = 'me'", "every seat starts alike"),
        ("[player]\nx = 0\n[shared]\nX = 0", "declared twice"),
        ("[tables]\nprices = { apple = 1 }", "must be an integer"),
        ("[counters]\nx = 5", "starts at 0"),
    ];
    for (sections, part) in mistakes {
        let sandbox = Sandbox::new();
        sandbox.write("game.toml", format!("{sections}\n[rules]\nturn = 'win'"));
        sandbox.run("run game.toml").says(2, &["game.toml:", part]);
    }
}

/// Whatever is a column, a flag or a key either works as a parameter or is refused.
#[test]
fn no_parameter_can_take_a_name_that_means_something_else() {
    let sandbox = Sandbox::new();
    let row = sandbox.json("run king --games 1 --fraction --minutes-per-turn 1 --over 5");
    let schema: serde_json::Value =
        serde_json::from_str(&sandbox.run("schema").ok().stdout).unwrap();
    let help = sandbox.run("run --help").ok().stdout + &sandbox.run("play --help").ok().stdout;
    let first_words = help.lines().filter_map(|line| line.split_whitespace().next());
    let flags = first_words.filter_map(|word| word.strip_prefix("--"));
    let mut names: Vec<String> = flags
        .map(|flag| flag.trim_matches(|c: char| !c.is_alphabetic()).replace('-', "_"))
        .collect();
    names.extend(
        [&row, &schema["properties"]]
            .into_iter()
            .flat_map(|it| it.as_object().unwrap().keys().cloned()),
    );
    for name in names {
        sandbox.write("game.toml", format!("[parameters]\n{name} = 3\n[rules]\nturn = 'win'"));
        let output = sandbox.run("run game.toml --json --games 0");
        // A parameter may be called `law` or `scores`, and then wins over that key or flag.
        let is_built_in = name == "law"
            || name == "scores"
            || schema["properties"]["grid"]["properties"].get(&name).is_some();
        assert!(
            output.code == Some(2)
                || is_built_in && output.stdout.contains(&format!("\"{name}\": 3,")),
            "{name}"
        );
    }
}

#[test]
fn no_game_file_can_take_all_the_stack_the_memory_or_the_time() {
    let excesses = [
        (format!("score = {}1{}", "(".repeat(5000), ")".repeat(5000)), "at most 100 deep"),
        (format!("score = 1{}", " + score".repeat(5000)), "at most 100 deep"),
        (format!("{}stop", "if true: ".repeat(5000)), "at most 100 deep"),
        (format!("score = {}1", "-".repeat(5000)), "at most 100 deep"),
        ("score = len(1..1e15)".into(), "10,000 entries"),
        ("score = len(fill(9999, fill(9999, 0)))".into(), "10,000 entries"),
        ("score = len(fill(9999, 10 ** 999))".into(), "10,000 entries"),
        ("let x = [0]\nwhile true: x = [x]".into(), "at most 8 deep"),
        ("score = 9 ** 9 ** 9".into(), "1,200 digits"),
        (
            "for a in 1..9999: for b in 1..9999: for c in 1..9999: score = c".into(),
            "5,000,000 steps",
        ),
        ("score += 1; again".into(), "`again` never stops"),
        ("if chance(1e-30): win\nscore = 1 - score; again".into(), "a million uses of `again`"),
    ];
    for (rules, part) in excesses {
        with_rules(&format!("{rules}\nwin")).run("run game.toml").says(2, &[part]);
    }
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", "[player]\na = '1..9999'\nb = '1..9999'\n[rules]\nturn = 'win'");
    sandbox.run("run game.toml --players 64").says(2, &["state is over the limit"]);
}

#[test]
fn a_game_past_its_budget_says_what_to_raise_or_what_grows() {
    let note = |sandbox: &Sandbox, flags: &str| {
        let row = sandbox.json(&format!("run {flags} --games 100"));
        assert!(row["mean"].is_null() && row["sim_mean"].is_number(), "{row}");
        row["note"].as_str().unwrap().to_owned()
    };
    let growing = with_rules("score += roll(6)\nif chance(0.1): win");
    assert_has(&note(&growing, "game.toml"), &["`max_states`, 200,000", "`score` keeps growing"]);
    let doubling = with_rules("score = 2 * score + 1\nif chance(0.5): win");
    assert_has(&note(&doubling, "game.toml"), &["1,200 digits", "`score` keeps growing"]);
    for game in ["--bump --players 4 --max-states 5000", "pig --max-states 50"] {
        assert!(note(&growing, game).ends_with("; raise it"), "{game}");
    }
}
