package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// DefaultName is the recipe that is read when none is named.
const DefaultName = "tfwheel.toml"

// The limits are some hundred times a long recipe or patch. The decoder's time grows as the square of the keys.
const (
	maxBytes      = 1 << 20
	maxKeys       = 10_000
	MaxPatchBytes = 64 << 20
)

var (
	// literal matches a string or a comment, and token a bare word too.
	literal = regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*`)
	token   = regexp.MustCompile(literal.String() + `|[\w.-]+`)
	// separator matches once for each key, part of a key, table and list item.
	separator = regexp.MustCompile(`[=.,\[{]`)
)

// bareVersion is a word that TOML would reject, or read as a number that has lost digits.
var bareVersion = regexp.MustCompile(`^(v?\d+(\.\d+)+[\w-]*|sm_\d+\w?|compute_\d+\w?|0\d+)$`)

// bareCommit is a hash with a letter in it, which 12e4567 would lose to a float.
var bareCommit = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// ReadText reads a text file as editors save it: UTF-8, or UTF-16 with a byte order mark.
func ReadText(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is over the limit of %d MiB", path, limit>>20)
	}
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
	var err error
	if r.File, err = filepath.Abs(file); err != nil {
		return r, err
	}
	return r, r.read(file)
}

func (r *Recipe) read(path string) error {
	text, err := ReadText(path, maxBytes)
	if err != nil {
		return invalid("Name a recipe file, or write one with `tfwheel init`.", "cannot read the recipe: %v", err)
	}
	if len(separator.FindAllStringIndex(literal.ReplaceAllString(text, ""), maxKeys+1)) > maxKeys {
		return invalid("Name the recipe file. One [[mirror]] with a prefix serves many downloads.", "%s is over the limit of %d keys, tables and list items", path, maxKeys)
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
		return invalid(problem.fix, "%s:%d: %s", path, lineOf(quoted, problem.text), problem.message)
	}
	r.resolvePaths()
	return nil
}

func invalid(fix, format string, args ...any) finding.Finding {
	return finding.Errorf(finding.RecipeInvalid, format, args...).WithFix("%s", fix)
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
