//! Typed keys. A parameter is both declared and read through its key, so the two types agree.

use std::any::{Any, type_name};
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use strum::VariantNames;

use super::attachment::{Attachment, AttachmentKind};
use super::die::Die;
use super::spec::{ParamSpec, ValueKind};
use super::value::Value;

/// A parameter's name, and the type that its value is read as.
#[derive(Debug)]
pub struct Key<T> {
    pub name: &'static str,
    value_type: PhantomData<fn() -> T>,
}

/// A type that a value can be read as.
pub trait FromValue: Sized {
    /// `None` if the value is of another kind.
    fn from_value(value: &Value) -> Option<Self>;
}

/// An enum whose variants are a parameter's keywords. The first is the default.
pub trait Keyword: VariantNames + FromStr {}

/// A type that an integer parameter can be read as.
pub trait Integer: FromValue {}

impl<T: FromValue> Key<T> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, value_type: PhantomData }
    }

    /// Panics on a type mismatch, which is a bug in a game, because input is validated when parsed.
    #[track_caller]
    pub fn read(&self, value: &Value) -> T {
        match T::from_value(value) {
            Some(typed) => typed,
            None => panic!("`{}` is read as {}, but is {value:?}", self.name, type_name::<T>()),
        }
    }

    pub fn matches(&self, spec: &ParamSpec) -> bool {
        self.name == spec.name
    }
}

impl<T: Integer> Key<T> {
    /// Declares an integer parameter. Without a default, its value is "none" unless it is
    /// [derived](ParamSpec::derived).
    pub fn integer(&self, range: RangeInclusive<i64>, default: Option<i64>) -> ParamSpec {
        ParamSpec::new(
            self.name,
            ValueKind::Integer(range),
            default.map_or(Value::Null, Value::Integer),
        )
    }
}

impl<T: Keyword> Key<T> {
    pub fn choice(&self) -> ParamSpec {
        let words: Vec<String> = T::VARIANTS.iter().map(|word| (*word).to_owned()).collect();
        ParamSpec::new(self.name, ValueKind::Choice(words), Value::Keyword(T::VARIANTS[0].into()))
    }
}

impl Key<bool> {
    pub fn boolean(&self, default: bool) -> ParamSpec {
        ParamSpec::new(self.name, ValueKind::Bool, Value::Bool(default))
    }
}

impl Key<Arc<Die>> {
    pub fn die(&self) -> ParamSpec {
        ParamSpec::new(self.name, ValueKind::Die, Value::Die(Die::six_sided()))
    }
}

impl<T: Attachment> Key<KeywordOr<T>> {
    /// The default is the first of the kind's keywords.
    pub fn attachment(&self, kind: &'static dyn AttachmentKind) -> ParamSpec {
        ParamSpec::new(
            self.name,
            ValueKind::Attachment(kind),
            Value::Keyword(kind.keywords()[0].into()),
        )
    }
}

/// The value of a parameter that takes attachments.
pub enum KeywordOr<T> {
    Keyword,
    Attached(Arc<T>),
}

impl<T> KeywordOr<T> {
    pub fn attached(self) -> Option<Arc<T>> {
        match self {
            Self::Keyword => None,
            Self::Attached(attachment) => Some(attachment),
        }
    }
}

impl<T: Attachment> FromValue for KeywordOr<T> {
    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Keyword(_) => Some(Self::Keyword),
            Value::Attachment(attachment) => {
                let attachment: Arc<dyn Any + Send + Sync> = attachment.clone();
                attachment.downcast().ok().map(Self::Attached)
            }
            _ => None,
        }
    }
}

impl Integer for u32 {}
impl Integer for u64 {}
impl Integer for Option<u32> {}

impl FromValue for u64 {
    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Integer(integer) => Self::try_from(*integer).ok(),
            _ => None,
        }
    }
}

impl FromValue for u32 {
    fn from_value(value: &Value) -> Option<Self> {
        Self::try_from(u64::from_value(value)?).ok()
    }
}

impl FromValue for Option<u32> {
    fn from_value(value: &Value) -> Option<Self> {
        if value.is_null() { Some(None) } else { u32::from_value(value).map(Some) }
    }
}

impl FromValue for bool {
    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(flag) => Some(*flag),
            _ => None,
        }
    }
}

impl FromValue for Arc<Die> {
    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Die(die) => Some(Arc::clone(die)),
            _ => None,
        }
    }
}

impl<T: Keyword> FromValue for T {
    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Keyword(word) => word.parse().ok(),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "`chain` is read as bool, but is Integer(1)")]
    fn a_value_of_the_wrong_kind_fails_loudly() {
        Key::<bool>::new("chain").read(&Value::Integer(1));
    }
}
