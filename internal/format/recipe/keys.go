package recipe

import (
	"reflect"
	"strings"
)

// Stage is the first part of a build that a key can change. It can change the later parts too.
type Stage int

// The stages are in the order of a build.
const (
	Compile Stage = iota
	Package
	Checks
	// Nothing is for a key that cannot shape the result, such as the number of jobs.
	Nothing
)

var stageNames = map[string]Stage{"compile": Compile, "package": Package, "checks": Checks, "nothing": Nothing}

// Key is one setting of a recipe. A field's tag gives its stage, as in `affects:"package"`.
type Key struct {
	// Name is as in a recipe file, such as compiler.cpu. A setting that only a flag gives has its field's name.
	Name  string
	Stage Stage
	// IsResolved, the tag's option "resolved", says that the key names a tool or a file. That counts, and not the key's own text.
	IsResolved bool
	// IsPlaced is false for a key with no tag, which is taken to change everything.
	IsPlaced bool
	Value    reflect.Value
}

// Keys lists the recipe's settings. A table that the recipe does not have has none.
func (r *Recipe) Keys() []Key { return keysOf(reflect.ValueOf(r).Elem(), "") }

func keysOf(table reflect.Value, prefix string) (keys []Key) {
	for field, value := range table.Fields() {
		name := field.Tag.Get("toml")
		if name == "-" {
			name = field.Name
		}
		tag := field.Tag.Get("affects")
		isOptionalTable := value.Kind() == reflect.Pointer && value.Type().Elem().Kind() == reflect.Struct
		switch {
		case tag == "" && isOptionalTable && value.IsNil():
		case tag == "" && (isOptionalTable || value.Kind() == reflect.Struct):
			keys = append(keys, keysOf(reflect.Indirect(value), prefix+name+".")...)
		default:
			stageName, option, _ := strings.Cut(tag, ",")
			stage, isPlaced := stageNames[stageName]
			keys = append(keys, Key{Name: prefix + name, Stage: stage, IsResolved: option == "resolved", IsPlaced: isPlaced, Value: value})
		}
	}
	return keys
}
