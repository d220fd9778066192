//! The JSON Schema of an experiment file, for editors.

use serde_json::{Map, Value, json};
use strum::VariantNames;

use super::outputs::Lengths;
use super::{law, plot};
use crate::games;
use crate::param::spec::{ParamSpec, ValueKind};

pub fn json_schema() -> Value {
    let parameters: Map<String, Value> = games::catalog()
        .specs()
        .iter()
        .map(|spec| (spec.name.clone(), parameter_schema(spec)))
        .collect();
    let references: Map<String, Value> =
        parameters.keys().map(|name| (name.clone(), reference(name))).collect();
    let with_parameters = |properties: Value| -> Map<String, Value> {
        properties
            .as_object()
            .into_iter()
            .flatten()
            .chain(&references)
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    };
    let text = |description: &str| json!({ "type": "string", "description": description });
    let mut definitions = parameters;
    definitions.insert("swept".into(), swept_schema());
    let var_values = one_or_list(json!({ "anyOf": [{ "type": "number" }, reference("swept")] }));
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "boardsweep experiment",
        "type": "object",
        "properties": with_parameters(json!({
            "name": text("The results' folder. Default: the file's stem"),
            "title": text("The report's heading"),
            "where": text("A condition that keeps some jobs, such as \"snakes <= ladders\""),
            "over": {
                "description": "Adds the fraction of games that are strictly longer than each of these: rounds, or minutes such as \"20 min\"",
                "anyOf": one_or_list(json!({ "type": ["integer", "string"], "minimum": 0 }))["anyOf"],
            },
            "minutes_per_turn": { "description": "Adds mean_minutes, and lets `over` take minutes", "type": "number", "exclusiveMinimum": 0 },
            "relative_to": text("A case's name. Adds `relative`: each mean divided by that case's, for the same seed and variables"),
            "columns": {
                "description": "Your own columns, as formulas on the others",
                "type": "object", "additionalProperties": { "type": "string" },
            },
            "lengths": { "description": "What lengths.parquet holds. Default: seen", "enum": Lengths::VARIANTS },
            "grid": {
                "description": "Parameters and their values. Every combination is one job",
                "type": "object", "properties": references,
            },
            "vars": { "description": "Your own swept numbers, for formulas", "type": "object", "additionalProperties": var_values },
            "case": {
                "description": "Values that go together, or the path of a CSV file of them. Each case overrides the grid's values",
                "type": ["array", "string"],
                "items": {
                    "type": "object",
                    "properties": with_parameters(json!({ "name": text("Goes into the column case_name") })),
                    },
            },
            "law": {
                "description": "Laws to fit and to test, beside the built-in forms for the mean",
                "type": "array",
                "items": law::json_schema(),
            },
            "plot": {
                "description": "Plots to draw. Without any, they are chosen from the grid",
                "type": "array",
                "items": plot::json_schema(),
            },
        })),
        "definitions": definitions,
    });
    // A game file declares its own keys, so unknown keys are rejected only for built-in games.
    let built_in = json!({ "properties": { "game": one_or_list(json!({ "enum": games::BUILT_IN.map(|it| it.name()) })) } });
    let only_known_keys = |table: &Value| json!({ "propertyNames": { "enum": table["properties"].as_object().map(|it| it.keys().collect::<Vec<&String>>()) } });
    let mut strict = only_known_keys(&schema);
    strict["properties"] = json!({ "grid": only_known_keys(&schema["properties"]["grid"]) });
    schema["if"] = json!({ "allOf": [built_in, { "properties": { "grid": built_in, "case": { "type": "array", "items": built_in } } }] });
    schema["then"] = strict;
    schema
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn one_or_list(one: Value) -> Value {
    json!({ "anyOf": [one, { "type": "array", "items": one, "minItems": 1 }] })
}

fn parameter_schema(spec: &ParamSpec) -> Value {
    let mut schema = one_or_list(match &spec.kind {
        ValueKind::Integer(range) => {
            json!({ "anyOf": [{ "type": "integer", "minimum": range.start(), "maximum": range.end() }, reference("swept")] })
        }
        ValueKind::Real => json!({ "anyOf": [{ "type": "number" }, reference("swept")] }),
        ValueKind::Bool => json!({ "type": "boolean" }),
        ValueKind::Choice(choices) => json!({ "enum": choices }),
        ValueKind::Die => {
            json!({ "anyOf": [{ "type": "integer", "minimum": 1 }, reference("swept")] })
        }
        ValueKind::Attachment(kind) => {
            json!({ "anyOf": [{ "enum": kind.keywords() }, { "type": "string" }, { "type": "object" }] })
        }
    });
    schema["description"] = format!("{}. Default: {}", spec.help, spec.default_text()).into();
    schema
}

fn swept_schema() -> Value {
    let number = |description: &str| json!({ "type": "number", "description": description });
    let check = json!({
        "description": "Larger values, which are measured only to test the laws",
        "type": ["array", "number", "string"], "items": { "type": ["number", "string"] },
    });
    json!({ "anyOf": [
        { "type": "object", "required": ["check"], "additionalProperties": false, "properties": { "check": check } },
        { "type": "string", "description": "A range such as \"3..25\", or a formula such as \"size - 1\"" },
        {
            "type": "object", "required": ["from", "to"], "additionalProperties": false,
            "properties": {
                "from": number("The first value"),
                "to": number("The last value"),
                "step": number("What is added each time. Default: 1"),
                "times": number("What each value is multiplied by, for a geometric range"),
                "precision": { "description": "For seed: add seeds until each median has this precision, such as \"3%\"", "type": ["string", "number"] },
                "most": number("With precision: the maximum number of seeds per cell. Default: 20,000"),
                "check": check,
            },
        },
        {
            "type": "object", "required": ["random"], "additionalProperties": false,
            "properties": { "random": {
                "description": "One random integer for each job, between these bounds, which may be formulas",
                "type": "array", "items": { "type": ["integer", "string"] }, "minItems": 2, "maxItems": 2,
            } },
        },
        {
            "type": "object", "required": ["uniform"], "additionalProperties": false,
            "properties": { "uniform": {
                "description": "One random real number for each job, between these bounds, which may be formulas",
                "type": "array", "items": { "type": ["number", "string"] }, "minItems": 2, "maxItems": 2,
            } },
        },
    ] })
}
