package recipe

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

var update = flag.Bool("update", false, "write schema.json anew")

type object = map[string]any

// meanings returns the reference's last cell for each key, by its table's name and its own.
func meanings(t *testing.T) map[string]string {
	page, err := os.ReadFile("../../../docs/recipe.md")
	if err != nil {
		t.Fatal(err)
	}
	link := regexp.MustCompile(`\[([^]]+)\]\([^)]+\)`)
	found, table := map[string]string{}, ""
	for line := range strings.Lines(string(page)) {
		if heading, ok := strings.CutPrefix(line, "## `"); ok {
			table = strings.Trim(heading, "[]`\n") + "."
		} else if cells := strings.Split(line, "|"); len(cells) > 3 {
			found[table+strings.Trim(cells[1], " `")] = link.ReplaceAllString(strings.TrimSpace(cells[len(cells)-2]), "$1")
		}
	}
	return found
}

func schemaOf(t *testing.T, kind reflect.Type, key string, meaning map[string]string) object {
	scalar := object{"type": []string{"string", "number"}}
	oneOrMore := func(item object) object { return object{"anyOf": []any{item, object{"type": "array", "items": item}}} }
	switch kind {
	case reflect.TypeFor[Text]():
		return object{"type": []string{"string", "number", "boolean"}}
	case reflect.TypeFor[Megabytes](), reflect.TypeFor[Fraction]():
		return scalar
	case reflect.TypeFor[List](), reflect.TypeFor[Flags](), reflect.TypeFor[Versions]():
		return oneOrMore(scalar)
	case reflect.TypeFor[Commands]():
		return oneOrMore(object{"anyOf": []any{object{"type": "string"}, schemaOf(t, kind.Elem(), key, meaning)}})
	}
	switch kind.Kind() {
	case reflect.Pointer:
		return schemaOf(t, kind.Elem(), key, meaning)
	case reflect.Slice:
		return object{"type": "array", "items": schemaOf(t, kind.Elem(), key, meaning)}
	case reflect.Map:
		table := object{"type": "object", "additionalProperties": schemaOf(t, kind.Elem(), key, meaning)}
		if key == "features" {
			table["propertyNames"] = object{"enum": Features}
		}
		return table
	case reflect.Struct:
		properties := object{}
		for field := range kind.Fields() {
			if name := field.Tag.Get("toml"); name != "-" {
				inner := strings.TrimPrefix(key+"."+name, ".")
				// An accelerator's tables are described where they stand alone.
				property := schemaOf(t, field.Type, strings.TrimPrefix(inner, "accelerator."), meaning)
				properties[name] = property
				if meaning[inner] != "" {
					property["description"] = meaning[inner]
				} else if key != "" {
					t.Errorf("docs/recipe.md has no row for %s", inner)
				}
			}
		}
		return object{"type": "object", "properties": properties, "additionalProperties": false}
	}
	return object{"type": map[reflect.Kind]string{reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean"}[kind.Kind()]}
}

func TestTheSchemaIsCurrent(t *testing.T) {
	schema := schemaOf(t, reflect.TypeFor[Recipe](), "", meanings(t))
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "A tfwheel recipe"
	text, err := json.MarshalIndent(schema, "", "  ")
	text = append(text, '\n')
	if err == nil && *update {
		err = os.WriteFile("schema.json", text, 0o644)
	}
	if err != nil || !*update && !bytes.Equal(text, Schema) {
		t.Errorf("run `go test ./internal/format/recipe -run SchemaIsCurrent -update` (%v)", err)
	}
}

func TestTheSchemaTakesTheExamplesAndNoMisspeltKey(t *testing.T) {
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(Schema))
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	validate := func(text []byte) error {
		var recipe any
		if err := toml.Unmarshal(text, &recipe); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(recipe)
	}
	examples, _ := filepath.Glob("../../../examples/*.toml")
	for _, path := range append(examples, "../../../examples/nightly/tfwheel.toml", "../../tensorflow/sample/tfwheel.toml") {
		if text, err := os.ReadFile(path); err != nil || validate(text) != nil {
			t.Errorf("%s: %v %v", path, err, validate(text))
		}
	}
	for _, wrong := range []string{"cuda.versoin = 12", "bazel.jobs = 'two'", "features.xlaa = true", "[[accelerator]]\ncuda.gfx = 1", "verify.commands = [{ cmd = 'a' }]"} {
		if validate([]byte(wrong)) == nil {
			t.Errorf("the schema takes %s", wrong)
		}
	}
}
