package bundler

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
)

var (
	// definition is a flag that defines a macro. Its value is compiled into the wheel, so the bundle must have it whatever its name.
	definition = regexp.MustCompile(`^--\w*opt=-D`)
	// hiddenValue matches, in a recipe's JSON, a variable whose value was left out.
	hiddenValue = regexp.MustCompile(`(\w+)(=|":")` + regexp.QuoteMeta(redact.Mask))
)

// withoutSecrets returns a recipe as a bundle stores it.
func withoutSecrets(r recipe.Recipe) (json.RawMessage, error) {
	r.Bazel.Flags = slices.Clone(r.Bazel.Flags)
	for i, flag := range r.Bazel.Flags {
		if !definition.MatchString(flag) {
			r.Bazel.Flags[i] = redact.Value("", flag)
		}
	}
	hidden, err := redact.JSON(r, "Flags", "CxxFlags")
	if err != nil {
		return nil, err
	}
	return json.Marshal(hidden)
}

// withSecrets takes the values that a stored recipe lacks from the environment's variables of those names.
func withSecrets(stored json.RawMessage) json.RawMessage {
	return hiddenValue.ReplaceAllFunc(compact(stored), func(match []byte) []byte {
		parts := hiddenValue.FindSubmatch(match)
		value, isSet := os.LookupEnv(string(parts[1]))
		if !isSet {
			return match
		}
		quoted, _ := json.Marshal(value)
		return slices.Concat(parts[1], parts[2], quoted[1:len(quoted)-1])
	})
}

func compact(text json.RawMessage) []byte {
	var compacted bytes.Buffer
	_ = json.Compact(&compacted, text)
	return compacted.Bytes()
}

func hiddenNames(stored json.RawMessage) (names []string) {
	for _, match := range hiddenValue.FindAllSubmatch(compact(stored), -1) {
		names = append(names, string(match[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func noteSecrets(stored json.RawMessage) finding.List {
	names := hiddenNames(stored)
	if len(names) == 0 {
		return nil
	}
	return finding.List{finding.Notef(finding.LockMismatch, "the bundle does not hold the values of %s, which look like secrets", strings.Join(names, ", ")).
		WithFix("Export those variables on the machine that builds from it.")}
}
