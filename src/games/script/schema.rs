//! The JSON Schema of a game file, for editors.

use serde_json::{Value, json};

pub fn json_schema() -> Value {
    let value = json!({ "$ref": "#/definitions/value" });
    let section = |description: &str, entry: &Value| json!({ "description": description, "type": "object", "additionalProperties": entry });
    let mut parameters = section(
        "Each is a flag, a key of an experiment and a column. Text is a formula",
        &json!({ "type": ["number", "boolean", "string"] }),
    );
    parameters["properties"] = json!({
        "players": { "description": "The default number of players", "type": "integer", "minimum": 1, "maximum": 64 },
    });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "boardsweep game",
        "type": "object",
        "additionalProperties": false,
        "required": ["rules"],
        "properties": {
            "title": { "description": "The game's name in headings", "type": "string" },
            "parameters": parameters,
            "tables": section("Lists and maps that never change. Text is a word", &value),
            "player": section("Each seat's state, with its first value. Text is a formula", &value),
            "shared": section("State that belongs to no seat. Text is a formula", &value),
            "counters": section("Totals that the rules add to, and cannot read", &json!({ "const": 0 })),
            "rules": {
                "type": "object",
                "additionalProperties": false,
                "required": ["turn"],
                "properties": { "turn": { "description": "What one player does", "type": "string" } },
            },
        },
        "definitions": { "value": { "anyOf": [
            { "type": ["number", "boolean", "string"] },
            { "type": "array", "items": value },
            { "type": "object", "propertyNames": { "pattern": "^[+-]?[0-9]+$" }, "additionalProperties": value },
        ] } },
    })
}
