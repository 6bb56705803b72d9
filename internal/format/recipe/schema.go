package recipe

import _ "embed" // for the schema

// Schema describes the recipe to editors, as JSON Schema. A test writes it from [Recipe] and docs/recipe.md.
//
//go:embed schema.json
var Schema []byte
