package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfwheel/tfwheel/internal/finding"
)

// DefaultName is the recipe that is read when none is named.
const DefaultName = "tfwheel.toml"

// maxBytes is some thousand times a long recipe.
const maxBytes = 4 << 20

// token matches a string, a comment, or a bare word.
var token = regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*|[\w.-]+`)

// bareVersion is a word that TOML would reject, or read as a number that has lost digits.
var bareVersion = regexp.MustCompile(`^(v?\d+(\.\d+)+[\w-]*|sm_\d+\w?|compute_\d+\w?|0\d+)$`)

// bareCommit is a hash with a letter in it, which 12e4567 would lose to a float.
var bareCommit = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// ReadText reads a text file as editors save it: UTF-8, or UTF-16 with a byte order mark.
func ReadText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(data), err
}

// Load reads the recipe at path. With no path it reads tfwheel.toml, if there is one.
func Load(path string) (*Recipe, error) {
	r := &Recipe{}
	file := cmp.Or(path, DefaultName)
	if _, err := os.Stat(file); path == "" && errors.Is(err, fs.ErrNotExist) {
		r.Dir, err = os.Getwd()
		return r, err
	}
	return r, r.read(file)
}

func (r *Recipe) read(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return invalid("Name the recipe file.", "%s is over %d MB, which is too long for a recipe", path, maxBytes>>20)
	}
	text, err := ReadText(path)
	if err != nil {
		return invalid("Name a recipe file, or write one with `tfwheel init`.", "cannot read the recipe: %v", err)
	}
	quoted := token.ReplaceAllStringFunc(text, func(word string) string {
		if bareVersion.MatchString(word) || bareCommit.MatchString(word) && strings.ContainsAny(word, "abcdef") {
			return `"` + word + `"`
		}
		return word
	})
	if err := toml.NewDecoder(strings.NewReader(quoted)).DisallowUnknownFields().EnableUnmarshalerInterface().Decode(r); err != nil {
		if format := regexp.MustCompile(`(?m)^format *= *(\d+)`).FindStringSubmatch(text); format != nil && format[1] != fmt.Sprint(Format) {
			return invalid("Use a newer tfwheel.", "%s has format %s, and this tfwheel reads format %d", path, format[1], Format)
		}
		return explainDecoding(path, quoted, err)
	}
	if r.Dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return err
	}
	if problem := r.check(); problem != nil {
		return invalid(problem.mend, "%s:%d: %s", path, lineOf(quoted, problem.text), problem.message)
	}
	r.resolvePaths()
	return nil
}

func invalid(mend, format string, args ...any) finding.Finding {
	return finding.Errorf(finding.RecipeInvalid, format, args...).WithFix("%s", mend)
}

// Keys lists every table and key, as "cuda" and "cuda.version".
func Keys() []string {
	var keys []string
	var walk func(prefix string, t reflect.Type)
	walk = func(prefix string, t reflect.Type) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
			return
		}
		for field := range t.Fields() {
			if name := field.Tag.Get("toml"); name != "-" {
				keys = append(keys, prefix+name)
				walk(prefix+name+".", field.Type)
			}
		}
	}
	walk("", reflect.TypeFor[Recipe]())
	return keys
}
