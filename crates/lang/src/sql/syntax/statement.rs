//! The grammar of statements, apart from SELECT.

use tideline_expr::function::Kind;
use tideline_expr::{Type, Value};
use tideline_model::{Diagnostic, Span};

use super::lexer::Lexeme;
use super::{Cursor, Form, Name, Node, Select, distinct};
use crate::sql::Checked;

/// The words that a statement starts with. Those after LIST are only there to be refused by name.
pub const OPENERS: [&str; 18] = [
    "CREATE",
    "INSERT",
    "SELECT",
    "SET",
    "SHOW",
    "DESCRIBE",
    "LIST",
    "ALTER",
    "ASSERT",
    "DEFINE",
    "DROP",
    "EXPLAIN",
    "PAUSE",
    "PRINT",
    "RESUME",
    "TERMINATE",
    "UNDEFINE",
    "UNSET",
];

pub enum Statement {
    Create(Create),
    CreateType(Name, Type),
    CreateFunction(Function),
    InsertValues { into: Name, columns: Option<Vec<Name>>, values: Vec<Node> },
    InsertSelect { into: Name, select: Select },
    Select(Select),
    Set { property: Name, value: Name },
    Show(Shown),
}

pub enum Shown {
    Functions,
    Function(Name),
    Sources(Shape),
    Source(Name),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Stream,
    Table,
}

impl Shape {
    pub fn word(self) -> &'static str {
        if self == Self::Stream { "STREAM" } else { "TABLE" }
    }
}

pub struct Create {
    pub shape: Shape,
    pub name: Name,
    /// `CREATE SOURCE`: read-only, and a table that pull queries can read.
    pub is_source: bool,
    pub may_exist: bool,
    pub columns: Vec<Declared>,
    pub properties: Vec<Property>,
    pub select: Option<Select>,
}

#[derive(Clone)]
pub struct Declared {
    pub name: Name,
    pub of: Type,
    pub is_key: bool,
}

pub struct Property {
    pub name: Name,
    pub value: Value,
    pub span: Span,
}

pub struct Function {
    pub kind: Kind,
    pub name: Name,
    pub parameters: Vec<(Name, Type)>,
    pub result: Type,
    /// From the opening bracket to the end of the result's type.
    pub header: Span,
    /// For an aggregate, the lambda that gives its result.
    pub body: Node,
    pub fold: Option<Fold>,
}

pub struct Fold {
    pub state: Type,
    pub initial: Node,
    pub step: Node,
    pub merge: Node,
}

impl Cursor<'_> {
    #[inline(never)] // See web/worker/parts.txt.
    pub fn statement(&mut self) -> Checked<Statement> {
        let statement = if self.eat("CREATE") {
            self.create()?
        } else if self.eat("INSERT") {
            self.insert()?
        } else if self.sees("SELECT") {
            Statement::Select(self.select()?)
        } else if self.eat("SET") {
            let property = self.string()?;
            self.expect("=")?;
            Statement::Set { property, value: self.string()? }
        } else if self.eat("SHOW") || self.eat("LIST") {
            Statement::Show(self.show()?)
        } else if self.eat("DESCRIBE") {
            Statement::Show(self.describe()?)
        } else if let Lexeme::Broken(_) = self.peek(0) {
            return Err(self.unexpected("a statement"));
        } else {
            return Err(self
                .unsupported("")
                .with_hint("a scenario's statements all stand from its start to its end"));
        };
        self.expect(";").map(|()| statement)
    }

    /// Refuses the next word by name.
    pub(super) fn unsupported(&self, before: &str) -> Diagnostic {
        let word = self.text[self.span().range()].to_uppercase();
        Diagnostic::error(self.span(), format!("{before}{word} is not supported"))
    }

    fn show(&mut self) -> Checked<Shown> {
        let others = ["ALL", "TOPICS", "QUERIES", "PROPERTIES", "CONNECTORS", "TYPES", "VARIABLES"];
        if others.iter().any(|word| self.sees(word)) {
            return Err(self.unsupported("SHOW ").with_hint("SHOW takes FUNCTIONS, STREAMS or TABLES"));
        }
        let shape = self.choose(&[
            ("FUNCTIONS", None),
            ("STREAMS", Some(Shape::Stream)),
            ("TABLES", Some(Shape::Table)),
        ])?;
        self.refuse_extended(shape.map_or(Shown::Functions, Shown::Sources))
    }

    fn describe(&mut self) -> Checked<Shown> {
        self.refuse_extended(())?;
        if self.eat("FUNCTION") {
            return self.any_name("a function").map(Shown::Function);
        }
        let source = self.name("a stream or table")?;
        self.refuse_extended(Shown::Source(source))
    }

    fn refuse_extended<T>(&self, otherwise: T) -> Checked<T> {
        if self.sees("EXTENDED") {
            Err(self.unsupported("").with_hint("leave it out"))
        } else {
            Ok(otherwise)
        }
    }

    fn create(&mut self) -> Checked<Statement> {
        self.eat("OR REPLACE");
        let is_source = self.eat("SOURCE");
        if self.sees("CONNECTOR") || self.eat("SINK") {
            return Err(self.unsupported("CREATE ").with_hint("put the records in a `send` block"));
        }
        if ["VIEW", "TEMPORARY", "CATALOG", "DATABASE"].iter().any(|word| self.sees(word)) {
            return Err(self.flink(&format!("CREATE {}", self.text[self.span().range()].to_uppercase())));
        }
        let names_function = self.sees_at(3, "(") && !self.sees_at(2, "WITH");
        if names_function && self.eat("TABLE FUNCTION") {
            return self.function(Kind::Table);
        }
        let shapes = [("STREAM", Ok(Shape::Stream)), ("TABLE", Ok(Shape::Table))];
        let others = [
            ("FUNCTION", Err(Some(Kind::Scalar))),
            ("AGGREGATE FUNCTION", Err(Some(Kind::Aggregate))),
            ("TYPE", Err(None)),
        ];
        match self.choose(&[&shapes[..], &others].concat())? {
            Ok(shape) => self.source(shape, is_source).map(Statement::Create),
            Err(Some(kind)) => self.function(kind),
            Err(None) => {
                let name = self.name("the type's name")?;
                self.expect("AS")?;
                Ok(Statement::CreateType(name, self.data_type()?))
            }
        }
    }

    fn source(&mut self, shape: Shape, is_source: bool) -> Checked<Create> {
        let may_exist = self.eat("IF NOT EXISTS");
        let name = self.name("a name")?;
        let columns =
            if self.eat("(") { self.list_until(")", |cursor| cursor.column(shape))? } else { Vec::new() };
        distinct(columns.iter().map(|column| &column.name))?;
        let properties = if self.eat("WITH (") { self.list_until(")", Self::property)? } else { Vec::new() };
        distinct(properties.iter().map(|property| &property.name))?;
        let select =
            if columns.is_empty() && !is_source && self.eat("AS") { Some(self.select()?) } else { None };
        Ok(Create { shape, name, is_source, may_exist, columns, properties, select })
    }

    fn column(&mut self, shape: Shape) -> Checked<Declared> {
        if self.sees("WATERMARK FOR") || self.sees("PRIMARY KEY (") {
            return Err(self.flink(if self.sees("WATERMARK") {
                "WATERMARK FOR"
            } else {
                "PRIMARY KEY (…)"
            }));
        }
        let name = self.name("a column's name")?;
        if self.sees("AS") || self.sees("TIMESTAMP (") || self.sees("TIMESTAMP_LTZ") {
            return Err(self.flink(if self.sees("AS") { "A computed column" } else { "TIMESTAMP(p)" }));
        }
        let of = self
            .data_type()
            .map_err(|error| if self.sees_keyed_map() { map_in_key(name.span) } else { error })?;
        if self.sees("HEADERS") || self.sees("HEADER") {
            return Err(self.unsupported("").with_hint("a scenario's records have no headers"));
        }
        let (right, wrong) =
            if shape == Shape::Table { ("PRIMARY KEY", "KEY") } else { ("KEY", "PRIMARY KEY") };
        let start = self.span();
        if self.eat(wrong) {
            let error = Diagnostic::error(
                self.since(start),
                format!("the key of a {} is marked {right}", shape.word()),
            );
            return Err(crate::suggest::did_you_mean(error, right));
        }
        Ok(Declared { name, of, is_key: self.eat(right) })
    }

    /// Whether the rest of a map's type, which could not be read, belongs to a key.
    fn sees_keyed_map(&self) -> bool {
        let closings = (2..).take_while(|&ahead| self.sees_at(ahead, ">")).count();
        self.sees(",")
            && closings > 0
            && ["KEY", "PRIMARY"].iter().any(|word| self.sees_at(2 + closings, word))
    }

    fn property(&mut self) -> Checked<Property> {
        let name = match self.peek(0) {
            Lexeme::Text(text) if text == "connector" => return Err(self.flink("'connector'")),
            Lexeme::Text(_) => self.string()?,
            _ => self.any_name("a property")?,
        };
        self.expect("=")?;
        match self.value()? {
            Node { form: Form::Literal(value, _), span, .. } => {
                Ok(Property { name: Name { text: name.text.to_uppercase().into(), ..name }, value, span })
            }
            other => Err(Diagnostic::error(other.span, "a property takes a literal")
                .with_hint("put text in single quotes")),
        }
    }

    fn insert(&mut self) -> Checked<Statement> {
        self.expect("INTO")?;
        let into = self.name("a stream or table")?;
        if self.sees("SELECT") {
            return Ok(Statement::InsertSelect { into, select: self.select()? });
        }
        let columns =
            if self.eat("(") { Some(self.list_until(")", |cursor| cursor.name("a column"))?) } else { None };
        distinct(columns.iter().flatten())?;
        self.expect("VALUES (")?;
        let values = self.list_until(")", Self::value)?;
        if self.sees(",") {
            return Err(Diagnostic::error(self.span(), "ksqlDB inserts one row at a time")
                .with_hint("write an INSERT for each"));
        }
        Ok(Statement::InsertValues { into, columns, values })
    }

    fn function(&mut self, kind: Kind) -> Checked<Statement> {
        let (name, start) = (self.name("the function's name")?, self.span());
        self.expect("(")?;
        let parameters =
            self.list_until(")", |cursor| Ok((cursor.name("a parameter")?, cursor.data_type()?)))?;
        self.expect("RETURNS")?;
        let (result, header) = (self.data_type()?, self.since(start));
        let (fold, body) = if kind == Kind::Aggregate {
            (Some(self.fold()?), self.after("RESULT", Self::lambda)?)
        } else {
            (None, self.after("AS", Self::expression)?)
        };
        Ok(Statement::CreateFunction(Function { kind, name, parameters, result, header, body, fold }))
    }

    fn fold(&mut self) -> Checked<Fold> {
        Ok(Fold {
            state: self.after("STATE", Self::data_type)?,
            initial: self.after("INITIAL", Self::expression)?,
            step: self.after("STEP", Self::lambda)?,
            merge: self.after("MERGE", Self::lambda)?,
        })
    }

    pub fn after<T>(&mut self, phrase: &str, read: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.expect(phrase).and_then(|()| read(self))
    }
}

pub fn map_in_key(span: Span) -> Diagnostic {
    Diagnostic::error(span, "a key may not contain a MAP, since equal maps can differ as bytes")
}
