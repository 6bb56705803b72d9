package redact

import (
	"bytes"
	"encoding/json"
	"slices"
)

// JSON returns a value in its JSON form with the credentials hidden in every string, but for the fields named in keep.
func JSON(value any, keep ...string) (any, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var plain any
	if err := decoder.Decode(&plain); err != nil {
		return nil, err
	}
	return hide("", plain, keep), nil
}

func hide(name string, value any, keep []string) any {
	switch value := value.(type) {
	case string:
		if !slices.Contains(keep, name) {
			return Value(name, value)
		}
	case []any:
		for i, item := range value {
			value[i] = hide(name, item, keep)
		}
	case map[string]any:
		for field, item := range value {
			value[field] = hide(field, item, keep)
		}
	}
	return value
}
