//! Formats numbers, durations, lists and spelling suggestions for people to read. It also rounds
//! to significant digits, truncates text, and quotes it for a shell.

/// Formats `1234567` as `1,234,567`.
pub fn format_integer(number: impl ToString) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if text.ends_with(|c: char| c.is_ascii_digit()) && (digits.len() - index).is_multiple_of(3)
        {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Formats a count with its noun, such as `1 job` or `2,070 jobs`.
pub fn pluralize(count: impl ToString, noun: &str) -> String {
    let count = format_integer(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Formats `x` to `digits` significant digits. In fixed notation, the integer part is kept in full,
/// and an integer gets no decimal places.
pub fn format_significant(x: f64, digits: usize) -> String {
    let size = x.abs();
    if x.is_nan() {
        "–".into()
    } else if x.is_infinite() {
        "infinite".into()
    } else if size >= 1e13 || (size < 1e-4 && size > 0.0) {
        format!("{:e}", round_to_digits(x, digits))
    } else if x.fract() == 0.0 {
        format_integer(x as i64)
    } else {
        let magnitude = round_to_digits(size, digits).log10().floor() as i64;
        let text = format!("{size:.*}", (digits as i64 - 1 - magnitude).max(0) as usize);
        let (int_part, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
        format!("{}{}{fraction}", if x < 0.0 { "-" } else { "" }, format_integer(int_part))
    }
}

/// Formats a probability as a percentage, or as "1 in n" if it is below 1%. One that would round
/// up to 100% is shown as "over 99.99%".
pub fn format_probability(p: f64) -> String {
    if p > 0.0 && p < f64::MIN_POSITIVE {
        // The reciprocal of a subnormal may overflow, so scale first. It also has few valid digits.
        let scaled = format!("{:.1e}", 1.0 / (p * 1e100));
        let (digits, exponent) = scaled.split_once('e').unwrap_or_default();
        format!("1 in {digits}e{}", exponent.parse().unwrap_or(0) + 100)
    } else if p > 0.0 && p < 0.01 {
        format!("1 in {}", format_significant(round_to_digits(1.0 / p, 5), 4))
    } else if p < 1.0 && p > 0.9999 {
        "over 99.99%".into()
    } else {
        format!("{}%", format_significant(100.0 * p, 4))
    }
}

pub fn format_duration(seconds: f64) -> String {
    let (amount, unit) = match seconds {
        ..1.0 => (seconds * 1e3, "ms"),
        ..120.0 => (seconds, "s"),
        ..7200.0 => (seconds / 60.0, "minutes"),
        ..172_800.0 => (seconds / 3600.0, "hours"),
        ..63_115_200.0 => (seconds / 86_400.0, "days"),
        _ => (seconds / 31_557_600.0, "years"),
    };
    format!("{} {unit}", format_significant(amount, 2))
}

/// Formats a large count with a word, such as `2.5 million`.
pub fn format_magnitude(count: f64) -> String {
    let scales = [(1e12, "trillion"), (1e9, "billion"), (1e6, "million")];
    match scales.into_iter().find(|(scale, _)| count >= *scale) {
        Some((scale, name)) => {
            format!("{} {name}", format_significant(round_to_digits(count / scale, 3), 3))
        }
        None => format_integer(count.round() as u64),
    }
}

/// Converts a number's digits, decimal point and minus sign to superscript characters.
pub fn superscript(number: &str) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let to_superscript = |letter: char| match letter {
        '0'..='9' => DIGITS[letter as usize - '0' as usize],
        '-' | '−' => '⁻',
        '.' => '·',
        other => other,
    };
    number.chars().map(to_superscript).collect()
}

/// Joins items as in `a, b and c`.
pub fn join_list<T: AsRef<str>>(items: &[T], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => items.concat(),
    }
}

/// Formats ascending numbers as `2–7 and 99`. Numbers after the ninth run are only counted.
pub fn format_ranges(numbers: &[u32]) -> String {
    let runs: Vec<&[u32]> = numbers.chunk_by(|a, b| a + 1 == *b).collect();
    let (shown, rest) = runs.split_at(runs.len().min(9));
    let describe = |run: &&[u32]| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    };
    let mut parts: Vec<String> = shown.iter().map(describe).collect();
    if !rest.is_empty() {
        parts.push(format!("{} more", rest.concat().len()));
    }
    join_list(&parts, "and")
}

/// Truncates text to `limit` characters with an ellipsis, and replaces control characters with
/// spaces.
pub fn truncate_text(text: &str, limit: usize) -> String {
    let is_truncated = text.chars().nth(limit).is_some();
    let kept = text.chars().take(if is_truncated { limit - 1 } else { limit });
    kept.map(|c| if c.is_control() { ' ' } else { c }).chain(is_truncated.then_some('…')).collect()
}

/// As [`truncate_text`], but cut in the middle, since long names often differ only at their ends.
pub fn truncate_middle(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    let end = if length > limit { (limit - 1) / 2 } else { 0 };
    let ending: String = text.chars().skip(length - end).collect();
    truncate_text(text, limit - end) + &truncate_text(&ending, limit)
}

/// Quotes text as a single shell argument.
pub fn shell_quote(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', "")).map(Into::into).unwrap_or_default()
}

pub fn capitalize(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The name most similar to `input`, if any is similar enough to be a likely typo.
pub fn closest_match<'a, T: AsRef<str>>(input: &str, names: &'a [T]) -> Option<&'a str> {
    // Each measure is at most 1. Below this sum, suggestions are more often wrong than right.
    const MIN_SIMILARITY: f64 = 1.3;
    let input = truncate_text(input, 60);
    let (mut best, mut best_similarity) = (None, MIN_SIMILARITY);
    for name in names.iter().map(AsRef::as_ref) {
        let similarity = strsim::jaro_winkler(&input, name)
            + strsim::normalized_damerau_levenshtein(&input, name);
        if similarity >= best_similarity {
            (best, best_similarity) = (Some(name), similarity);
        }
    }
    best
}

/// A hint that suggests the closest name, or lists all the names if none is close.
pub fn suggest<T: AsRef<str>>(input: &str, names: &[T]) -> String {
    match closest_match(input, names) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use {}", join_list(names, "or")),
    }
}

/// As [`suggest`], and appends `advice` if no name is close.
pub fn suggest_or<T: AsRef<str>>(input: &str, names: &[T], advice: &str) -> String {
    match closest_match(input, names) {
        Some(_) => suggest(input, names),
        None => format!("{}; {advice}", suggest(input, names)),
    }
}

/// Rounds to the given number of significant decimal digits.
pub fn round_to_digits(x: f64, digits: usize) -> f64 {
    format!("{x:.*e}", digits - 1).parse().unwrap_or(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_integer_digits_and_their_sign() {
        let cases = [
            (39.225_122, "39.23"),
            (-1234.56, "-1,235"),
            (3_233_760.7, "3,233,761"),
            (22.0, "22"),
            (9.999_97, "10.00"),
            (0.001_511_06, "0.001511"),
            (3.284_18e20, "3.284e20"),
            (1.744_06e-7, "1.744e-7"),
        ];
        for (x, text) in cases {
            assert_eq!(format_significant(x, 4), text);
        }
        assert_eq!(format_integer(-123_456), "-123,456");
    }

    #[test]
    fn neighbouring_squares_are_named_as_a_run() {
        assert_eq!(format_ranges(&[2, 3, 4, 9, 98, 99]), "2–4, 9 and 98–99");
    }
}
