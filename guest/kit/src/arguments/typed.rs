//! Arguments as types. A tool declares one struct, and its schema and its parsing both follow.

use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub kind: Type,
    pub required: bool,
    /// It is empty where the name says it all: definitions cost context.
    pub description: &'static str,
    /// An unlisted argument is taken, but is not in the schema.
    pub is_listed: bool,
    /// Whether false differs from an absent argument, as in an `Option<bool>`.
    pub keeps_false: bool,
}

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    /// The schema says text, and a whole number is taken too.
    Label,
    Flag,
    /// A whole number from this minimum up.
    Count(u64),
    /// Any number. Zero is a value, and never stands for an absent argument.
    Number,
    /// A string, number or flag, taken as it is. A schema cannot say that, so it is for unlisted arguments.
    Scalar,
    Choice(&'static [&'static str]),
    Texts,
    /// The schema says text, and a list of texts is taken too.
    OneOrMore,
    Records(&'static [Param]),
    /// The schema says records, since strict providers take no free-form object. An object is taken too: each
    /// key is a record's first field, and its value is the other fields, or else the last one.
    Keyed(&'static [Param]),
}

/// A type that an argument can have.
pub trait Argument<'a> {
    const TYPE: Type;
    const REQUIRED: bool = true;
    const KEEPS_FALSE: bool = false;

    /// `value` has been checked against `TYPE`, and is null if the argument is absent.
    fn from_checked(value: &'a Value) -> Self;
}

/// A struct that [`arguments!`](crate::arguments!) has defined.
pub trait Record<'a> {
    const PARAMS: &'static [Param];

    fn from_checked(object: &'a Value) -> Self;
}

/// A whole number from 1 up.
#[derive(Clone, Copy)]
pub struct Positive(pub u64);

/// Text that may be just a number, such as the name of a sheet.
#[derive(Clone, Copy)]
pub struct Label<'a>(pub &'a str);

/// One text, or a list of them.
pub struct OneOrMore<'a>(pub Vec<&'a str>);

/// A list of records, or an object with an entry for each.
pub struct Keyed<R>(pub Vec<R>);

/// Defines a tool's arguments. A field's doc comment is its description in the schema. A field is
/// optional if it is an `Option` or a `bool`, and may be marked `#[unlisted]`.
#[macro_export]
macro_rules! arguments {
    ($visibility:vis struct $name:ident<$life:lifetime> {
        $($(#[$($mark:tt)*])* $field:ident: $type:ty,)*
    }) => {
        $visibility struct $name<$life> {
            $($visibility $field: $type,)*
        }

        impl<$life> $crate::Record<$life> for $name<$life> {
            const PARAMS: &'static [$crate::Param] = &[$({
                #[allow(unused_mut, reason = "not every field has a mark")]
                let mut param = $crate::Param::of::<$type>(stringify!($field));
                $($crate::arguments!(@mark param $($mark)*);)*
                param
            },)*];

            fn from_checked(object: &$life $crate::Value) -> Self {
                Self { $($field: $crate::Argument::from_checked(&object[stringify!($field)]),)* }
            }
        }
    };
    (@mark $param:ident doc = $text:literal) => {
        assert!($param.description.is_empty(), "a description is one line");
        $param.description = $text.trim_ascii();
    };
    (@mark $param:ident unlisted) => {
        $param.is_listed = false;
    };
}

/// Lets an enum be an argument, with a word for each of its variants.
#[macro_export]
macro_rules! choices {
    ($name:ty { $($word:literal => $variant:ident,)* }) => {
        impl $crate::Argument<'_> for $name {
            const TYPE: $crate::Type = $crate::Type::Choice(&[$($word),*]);

            fn from_checked(value: &$crate::Value) -> Self {
                match value.as_str() {
                    $(Some($word) => Self::$variant,)*
                    _ => unreachable!("the value has been checked"),
                }
            }
        }
    };
}

impl Param {
    pub const fn of<'a, A: Argument<'a>>(name: &'static str) -> Self {
        Self {
            name,
            kind: A::TYPE,
            required: A::REQUIRED,
            description: "",
            is_listed: true,
            keeps_false: A::KEEPS_FALSE,
        }
    }
}

impl<'a, A: Argument<'a>> Argument<'a> for Option<A> {
    const TYPE: Type = A::TYPE;
    const REQUIRED: bool = false;
    const KEEPS_FALSE: bool = matches!(A::TYPE, Type::Flag);

    fn from_checked(value: &'a Value) -> Self {
        (!value.is_null()).then(|| A::from_checked(value))
    }
}

impl<'a> Argument<'a> for &'a str {
    const TYPE: Type = Type::Text;

    fn from_checked(value: &'a Value) -> Self {
        value.as_str().unwrap_or_default()
    }
}

impl<'a> Argument<'a> for Label<'a> {
    const TYPE: Type = Type::Label;

    fn from_checked(value: &'a Value) -> Self {
        Self(Argument::from_checked(value))
    }
}

impl Argument<'_> for bool {
    const TYPE: Type = Type::Flag;
    const REQUIRED: bool = false;

    fn from_checked(value: &Value) -> Self {
        value.as_bool().unwrap_or_default()
    }
}

impl Argument<'_> for u64 {
    const TYPE: Type = Type::Count(0);

    fn from_checked(value: &Value) -> Self {
        value.as_u64().unwrap_or_default()
    }
}

impl Argument<'_> for f64 {
    const TYPE: Type = Type::Number;

    fn from_checked(value: &Value) -> Self {
        value.as_f64().unwrap_or_default()
    }
}

impl<'a> Argument<'a> for &'a Value {
    const TYPE: Type = Type::Scalar;

    fn from_checked(value: &'a Value) -> Self {
        value
    }
}

impl Argument<'_> for Positive {
    const TYPE: Type = Type::Count(1);

    fn from_checked(value: &Value) -> Self {
        Self(value.as_u64().unwrap_or(1))
    }
}

impl<'a> Argument<'a> for Vec<&'a str> {
    const TYPE: Type = Type::Texts;

    fn from_checked(value: &'a Value) -> Self {
        items(value).iter().filter_map(Value::as_str).collect()
    }
}

impl<'a> Argument<'a> for OneOrMore<'a> {
    const TYPE: Type = Type::OneOrMore;

    fn from_checked(value: &'a Value) -> Self {
        Self(Argument::from_checked(value))
    }
}

impl<'a, R: Record<'a>> Argument<'a> for Vec<R> {
    const TYPE: Type = Type::Records(R::PARAMS);

    fn from_checked(value: &'a Value) -> Self {
        items(value).iter().map(R::from_checked).collect()
    }
}

impl<'a, R: Record<'a>> Argument<'a> for Keyed<R> {
    const TYPE: Type = Type::Keyed(R::PARAMS);

    fn from_checked(value: &'a Value) -> Self {
        Self(Argument::from_checked(value))
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
