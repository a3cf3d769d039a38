//! Regular expressions in Java's syntax, rewritten for the library that matches them.

use std::ops::Range;

use super::Body::Strict;
use super::search::{Groups, search};
use super::{Function, scalar, text};
use crate::failure::{MAX_LENGTH, Outcome};
use crate::{Failure, Value};

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    scalar("REGEXP_EXTRACT", &["(pattern STRING, text STRING) STRING", "(pattern STRING, text STRING, group INT) STRING"],
        "The first match or a group of it, or null.", Strict(|args| Ok(extract(args, 1)?.into_iter().next().into()))),
    scalar("REGEXP_EXTRACT_ALL",
        &["(pattern STRING, text STRING) ARRAY<STRING>", "(pattern STRING, text STRING, group INT) ARRAY<STRING>"],
        "Every match, or a group of each.", Strict(|args| extract(args, MAX_LENGTH).map(Value::array))),
    scalar("REGEXP_REPLACE", &["(text STRING, pattern STRING, new STRING) STRING"],
        "Replaces every match. $1 in the new text is the first group.", Strict(replace)),
    scalar("REGEXP_SPLIT_TO_ARRAY", &["(text STRING, pattern STRING) ARRAY<STRING>"], "The parts between matches.",
        Strict(split)),
];

pub(super) fn matches(pattern: &Value, text: &str, most: usize) -> Result<Vec<Groups>, Failure> {
    let found = search(&translate(pattern.text()?, text)?, text, most)?;
    // After an empty match Java moves on by one UTF-16 unit, which can be half a character.
    let halves = |whole: &Range<usize>| whole.is_empty() && text[whole.end..].starts_with(is_pair);
    if most > 1 && found.iter().filter_map(|groups| groups[0].as_ref()).any(halves) {
        return Err(Failure::limit(
            "Tideline does not support an empty match before a character beyond U+FFFF",
        ));
    }
    Ok(found)
}

fn is_pair(c: char) -> bool {
    c.len_utf16() == 2
}

/// The text of a group, which is null if the group took no part in the match.
fn group<'a>(text: &'a str, groups: &Groups, nth: usize) -> Result<Option<&'a str>, Failure> {
    let range =
        groups.get(nth).ok_or_else(|| Failure::new(format_args!("the pattern has no group {nth}")))?;
    Ok(range.clone().map(|range| &text[range]))
}

fn extract(args: &[Value], most: usize) -> Result<Vec<Value>, Failure> {
    let (text, nth) = (args[1].text()?, args.get(2).map_or(Ok(0), Value::int)?);
    let nth = usize::try_from(nth).unwrap_or(usize::MAX);
    matches(&args[0], text, most)?.iter().map(|groups| Ok(group(text, groups, nth)?.into())).collect()
}

pub(super) fn replace(args: &[Value]) -> Outcome {
    let (text, template) = (args[0].text()?, args[2].text()?);
    let (mut result, mut copied) = (String::new(), 0);
    for groups in matches(&args[1], text, MAX_LENGTH)? {
        let whole = groups[0].clone().unwrap_or_default();
        result.push_str(text.get(copied..whole.start).unwrap_or_default());
        expand(template, text, &groups, &mut result)?;
        copied = whole.end;
    }
    Ok((result + &text[copied..]).into())
}

fn expand(template: &str, text: &str, groups: &Groups, result: &mut String) -> Result<(), Failure> {
    let mut chars = template.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, chars.peek()) {
            ('$', Some('{')) => return Err(Failure::limit("Tideline does not support ${name}; write $1")),
            ('$', Some('0'..='9')) => {
                let mut nth = 0;
                let with =
                    |nth: usize, digit: char| digit.to_digit(10).map(|digit| nth * 10 + digit as usize);
                // Further digits count for as long as they name a group.
                while let Some(digit) =
                    chars.next_if(|&c| with(nth, c).is_some_and(|n| nth == 0 || n < groups.len()))
                {
                    nth = with(nth, digit).unwrap_or(nth);
                }
                result.push_str(group(text, groups, nth)?.unwrap_or_default());
            }
            ('\\', Some(_)) => result.extend(chars.next()),
            ('$' | '\\', _) => return Err(Failure::new(format_args!("write \\{c} for {c} in the new text"))),
            _ => result.push(c),
        }
        Failure::check_length(result.len())?;
    }
    Ok(())
}

fn split(args: &[Value]) -> Outcome {
    let text = args[0].text()?;
    if args[1].text()?.is_empty() {
        return Ok(text::split(text, ""));
    }
    let (mut parts, mut start) = (Vec::new(), 0);
    let delimiters = matches(&args[1], text, MAX_LENGTH)?.into_iter().filter_map(|groups| groups[0].clone());
    for delimiter in delimiters.filter(|delimiter| delimiter.end > 0) {
        parts.push(text.get(start..delimiter.start).unwrap_or_default());
        start = delimiter.end;
    }
    parts.push(&text[start..]);
    // For a pattern that can match nothing, ksqlDB uses Java's own split, which drops empty parts at the end.
    if !text.is_empty() && !matches(&args[1], "", 1)?.is_empty() {
        while parts.pop_if(|part| part.is_empty()).is_some() {}
    }
    Ok(Value::array(parts.into_iter().map(Value::from)))
}

/// Java's classes are ASCII, and so is its `(?i)`. Spelling them out needs none of Unicode's tables.
fn translate(java: &str, text: &str) -> Result<String, Failure> {
    let (ignores_case, mut rest) = java.strip_prefix("(?i)").map_or((false, java), |rest| (true, rest));
    let (mut rust, mut classes) = (String::new(), 0_usize);
    let mut flags = String::new();
    while let Some(c) = next(&mut rest) {
        match c {
            '\\' => match next(&mut rest).unwrap_or_default() {
                'Q' => {
                    let (quoted, after) = rest.split_once("\\E").unwrap_or((rest, ""));
                    rust.extend(quoted.chars().map(|c| format!("\\x{{{:x}}}", u32::from(c))));
                    rest = after;
                }
                'b' => rust.extend(["(?:", word_edge(text)?, ")"]),
                'B' => rust.extend(["(?!", word_edge(text)?, ")"]),
                'Z' => rust.push_str(by_lines('$', "", text)?),
                letter => rust.push_str(&escape(letter, &mut rest)?),
            },
            '.' | '^' | '$' if classes == 0 => rust.push_str(by_lines(c, &flags, text)?),
            '(' if classes == 0 && rest.starts_with('?') => {
                let name = rest.strip_prefix("?<").filter(|name| name.starts_with(char::is_alphabetic));
                let length = name.and_then(|name| name.find('>')).map_or_else(
                    || rest[1..].find(|c: char| !c.is_ascii_alphabetic()).map_or(1, |flags| flags + 1),
                    |name| name + 2,
                );
                if name.is_none() && rest[..length].contains('i') {
                    return Err(Failure::limit(
                        "Tideline supports (?i) only alone at the start of a pattern",
                    ));
                }
                if name.is_none() && length > 1 {
                    flags.push_str(&rest[..length]);
                    // Flags that are not for the whole pattern count as turned off somewhere.
                    flags.extend((!rust.is_empty() || !rest[length..].starts_with(')')).then_some('-'));
                }
                rust.extend(["(", &rest[..length]]);
                rest = &rest[length..];
            }
            _ if ignores_case && c.is_ascii_alphabetic() => {
                let to =
                    rest.strip_prefix('-').filter(|to| classes > 0 && to.starts_with(char::is_alphabetic));
                let span = to.and_then(|to| to.get(..1)).map_or(c.to_string(), |to| format!("{c}-{to}"));
                rest = &rest[span.len() - 1..];
                rust.extend(["[", &span.to_lowercase(), &span.to_uppercase(), "]"]);
            }
            _ => {
                classes = (classes + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
                rust.push(c);
            }
        }
    }
    Ok(rust)
}

/// Java 17 takes any script's letters and marks for parts of words, and later versions only ASCII's.
fn word_edge(text: &str) -> Result<&'static str, Failure> {
    let is_mark = |c: char| !c.is_whitespace() && c.escape_debug().len() > 1;
    match text.chars().find(|&c| !c.is_ascii() && (c.is_alphanumeric() || is_mark(c) || is_pair(c))) {
        Some(c) => {
            Err(Failure::limit(format_args!("Tideline does not support \\b or \\B in text with `{c}`")))
        }
        None => Ok("(?<=[[:word:]])(?![[:word:]])|(?<![[:word:]])(?=[[:word:]])"),
    }
}

/// `.`, `^` or `$` after these inline flags. Java knows more line ends than `\n`, and its `$` matches before a last one.
fn by_lines(symbol: char, flags: &str, text: &str) -> Result<&'static str, Failure> {
    let has_other_ends = text.contains(['\r', '\u{85}', '\u{2028}', '\u{2029}']);
    let differs = has_other_ends || text.ends_with('\n');
    let is_flagged = flags.contains(if symbol == '.' { 's' } else { 'm' });
    // A flag that is turned off may or may not reach this far.
    let is_sure = !flags.contains('-');
    Ok(match (symbol, is_flagged) {
        ('.', false) if has_other_ends => r"[^\n\r\x{85}\x{2028}\x{2029}]",
        ('.', _) if !has_other_ends || is_sure => ".",
        ('^', false) => "^",
        ('^', true) if !differs && !text.is_empty() => "^",
        ('$', false) if differs => r"(?:(?=(?:\r\n|[\r\x{85}\x{2028}\x{2029}])?\z)|(?<!\r)(?=\n\z))",
        ('$', _) if !differs || (is_sure && !has_other_ends) => "$",
        _ => {
            return Err(Failure::limit(format_args!(
                "Tideline does not support `{symbol}` under (?m) or (?s) with the line ends of this text"
            )));
        }
    })
}

fn next(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn escape(letter: char, rest: &mut &str) -> Result<String, Failure> {
    const POSIX: [&str; 11] =
        ["Lower", "Upper", "Alpha", "Digit", "Alnum", "Punct", "Graph", "Print", "Blank", "Space", "XDigit"];
    let not = if letter.is_ascii_uppercase() { "^" } else { "" };
    let class = match letter.to_ascii_lowercase() {
        'd' => "digit",
        'w' => "word",
        's' => "space",
        'h' => {
            return Ok(format!(
                r"[{not} \t\x{{a0}}\x{{1680}}\x{{180e}}\x{{2000}}-\x{{200a}}\x{{202f}}\x{{205f}}\x{{3000}}]"
            ));
        }
        'v' => return Ok(format!(r"[{not}\n-\r\x{{85}}\x{{2028}}\x{{2029}}]")),
        'p' => {
            let (name, after) =
                rest.strip_prefix('{').and_then(|name| name.split_once('}')).unwrap_or_default();
            *rest = after;
            let unsupported = || Failure::limit(format_args!("Tideline does not support \\p{{{name}}}"));
            POSIX.into_iter().find(|&posix| posix == name).ok_or_else(unsupported)?
        }
        '<' | '>' => return Ok(letter.into()),
        _ => return Ok(format!("\\{letter}")),
    };
    Ok(format!("[{not}[:{}:]]", class.to_lowercase()))
}
