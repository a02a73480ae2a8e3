//! Names from a file, as source code may hold them.

use std::collections::{HashMap, HashSet};
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// Keywords of C, C++ and Rust, common macros, and the names that generated calls use themselves.
const RESERVED: &str = "abstract alignas alignof and and_eq as asm assert async auto await become bitand bitor bool box \
    break case catch char class co_await co_return co_yield compl complex concept const const_cast consteval constexpr \
    constinit continue crate decltype default delete do double dyn dynamic_cast else enum errno explicit export extern \
    false final float fn for friend gen goto i386 if imaginary impl in inline int let linux long loop loss macro match \
    mod model move mut mutable namespace new noexcept noreturn not not_eq nullptr operator or or_eq override ports priv \
    private protected pub public ref register reinterpret_cast requires restrict return samples self short signed sizeof \
    static static_assert static_cast status stderr stdin stdout struct super switch template this thread_local throw \
    trait true try type typedef typeid typename typeof typeof_unqual union unix unsafe unsigned unsized use using virtual \
    void volatile where while xor xor_eq yield";

/// Types of C and POSIX, without their `_t`.
const SYSTEM_TYPES: &str = "clock dev div double error float fpos gid id ino key ldiv lldiv locale max_align mbstate mode \
    nullptr off pid ptrdiff register sem sigset size ssize stack time timer uid wchar wint";

/// Headers that a model's would hide, once its folder is on the include path. The C libraries use the last few themselves.
const SYSTEM_HEADERS: &str = "assert complex ctype errno fenv float inttypes limits locale math setjmp signal stdalign \
    stdarg stdatomic stdbool stddef stdint stdio stdlib string threads time wchar \
    alloca endian features malloc newlib picolibc strings unistd";

/// Fails unless every identifier that is made from `name` is valid, and free for a program to define.
pub fn check_name(name: &str) -> Result<(), &'static str> {
    let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_identifier {
        return Err("a name starts with a letter, and has only letters, digits and _");
    }
    let lower = name.to_ascii_lowercase();
    if format!("{lower}_").starts_with("tensor_") || lower == "baretensor" {
        return Err("baretensor, and names that start with tensor_, are the library's");
    }
    Ok(())
}

/// As `check_name`, for a compiled model, whose name also makes a type's and a header's.
pub fn check_model_name(name: &str) -> Result<(), &'static str> {
    check_name(name)?;
    let family = name.strip_prefix('u').unwrap_or(name).trim_end_matches(|last: char| last.is_ascii_digit());
    let is_integer = matches!(family, "int" | "int_least" | "int_fast" | "intptr" | "intmax" | "char");
    let is_type = SYSTEM_TYPES.split_whitespace().any(|known| known == name);
    // Some file systems ignore case.
    let is_header = SYSTEM_HEADERS.split_whitespace().any(|known| known.eq_ignore_ascii_case(name));
    if is_integer || is_type || is_header || type_name(name) == "Self" {
        return Err("that name would make a type or a header that the language or its library already has");
    }
    Ok(())
}

/// `KeywordNet` for `keyword_net`.
pub(super) fn type_name(name: &str) -> String {
    let capitalised = |word: &str| {
        word.get(..1).unwrap_or_default().to_ascii_uppercase() + word.get(1..).unwrap_or_default()
    };
    name.split('_').map(capitalised).collect()
}

/// Whether it means nothing to C in a comment or a string.
fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b" ._-:/()#".contains(&byte)
}

/// A name that cannot end a comment, start one, continue a line or form a trigraph: bytes become `%XX`.
pub fn commented(name: &str) -> String {
    name.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect()
}

/// A C string with the bytes of `text`.
pub(super) fn c_string(text: &str) -> String {
    let bytes = text
        .bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("\\{byte:03o}") });
    format!("\"{}\"", bytes.collect::<String>())
}

pub(super) fn rust_string(text: &str) -> String {
    format!("\"{}\"", text.escape_default())
}

/// A lower-case identifier for each input and output, no two alike.
pub(super) struct Identifiers {
    /// By the name in the file.
    known: HashMap<String, String>,
    taken: HashSet<String>,
}

/// The most letters that an identifier takes from a name. C promises that 63 tell macros apart.
const LONGEST: usize = 32;

impl Identifiers {
    pub fn new<'n>(model: &str, names: impl Iterator<Item = &'n str>) -> Self {
        let taken = RESERVED.split_whitespace().map(String::from).collect();
        let mut identifiers = Self { known: HashMap::new(), taken };
        for name in names {
            if !identifiers.known.contains_key(name) {
                let identifier = numbered(&stem(model, name), &mut identifiers.taken);
                identifiers.known.insert(name.into(), identifier);
            }
        }
        identifiers
    }

    pub fn of(&self, name: &str) -> &str {
        &self.known[name]
    }

    /// Another identifier for each of these names, such as `x_batch` for `x`.
    pub fn of_batches<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<String> {
        let mut taken = self.taken.clone();
        names.map(|name| numbered(&format!("{}_batch", self.of(name)), &mut taken)).collect()
    }
}

/// A parameter must not hide a type, or a table or a call that the generated code uses.
fn stem(model: &str, name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
    stem.truncate(LONGEST);
    let (stem, own) = (stem.trim_end_matches('_'), format!("{}_", model.to_ascii_lowercase()));
    let stem = match stem {
        "" => "value".into(),
        _ if stem.starts_with(|first: char| first.is_ascii_digit()) => format!("value_{stem}"),
        _ if stem.ends_with("_t") => format!("{stem}_value"),
        _ => stem.to_string(),
    };
    match stem.starts_with(&own) || stem.starts_with("tensor_") {
        true => format!("{}_{stem}", if own.starts_with("the_") { "a" } else { "the" }),
        false => stem,
    }
}

/// Takes `stem`, or else the first of `stem_2`, `stem_3` and so on that is free.
fn numbered(stem: &str, taken: &mut HashSet<String>) -> String {
    let mut candidates = [stem.to_string()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default()
}
