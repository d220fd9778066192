//! The JSON Schema of a game file, for editors.

use serde_json::{Value, json};

use crate::model::params::MAX_PLAYERS;

pub fn json_schema() -> Value {
    let value = json!({ "$ref": "#/definitions/value" });
    let section = |description: &str, entry: &Value| json!({ "description": description, "type": "object", "additionalProperties": entry });
    let mut parameters = section(
        "Each becomes a flag, an experiment key and a column. A string is a formula",
        &json!({ "type": ["number", "boolean", "string"] }),
    );
    parameters["properties"] = json!({
        "players": { "description": "The default number of players", "type": "integer", "minimum": 1, "maximum": MAX_PLAYERS },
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
            "tables": section("Constant lists and maps. A string is a literal", &value),
            "player": section("Each seat's state variables, with initial values. A string is a formula", &value),
            "shared": section("State variables that belong to no seat. A string is a formula", &value),
            "counters": section("Totals that the rules can add to but not read", &json!({ "const": 0 })),
            "rules": {
                "type": "object",
                "additionalProperties": false,
                "required": ["turn"],
                "properties": {
                    "turn": { "description": "The script for one player's turn", "type": "string" },
                    "setup": { "description": "A script that seat 1 runs once, before the first turn", "type": "string" },
                    "score": { "description": "A formula that is evaluated when the game ends", "type": "string" },
                },
            },
        },
        "definitions": { "value": { "anyOf": [
            { "type": ["number", "boolean", "string"] },
            { "type": "array", "items": value },
            { "type": "object", "propertyNames": { "pattern": "^[+-]?[0-9]+$" }, "additionalProperties": value },
        ] } },
    })
}
