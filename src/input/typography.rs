//! Hints for the characters that word processors and web pages substitute for ASCII ones.

/// Returns a hint on what to type instead, if `character` is such a substitute.
pub fn typography_hint(character: char) -> Option<&'static str> {
    Some(match character {
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => {
            "replace the curly quotes with straight ones"
        }
        '–' | '—' | '−' => "replace the typographic dash with a plain one (-)",
        '０'..='９' => "replace the full-width digits with plain ones",
        _ if character.is_whitespace() && !character.is_ascii() => {
            "replace the non-breaking space with a plain one"
        }
        _ => return None,
    })
}
