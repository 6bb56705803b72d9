package workspace

import (
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

const (
	guardName = "$guard"
	// unknownText is what a stand-in turns into inside a string, which marks an address as half-evaluated.
	unknownText = "\x00unknown\x00"
)

func (e *evaluator) builtins() starlark.StringDict {
	type arguments = starlark.Tuple
	builtin := func(name string, f func(arguments) starlark.Value) starlark.Value {
		return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args arguments, _ []arguments) (starlark.Value, error) {
			return f(append(args, starlark.None)), nil
		})
	}
	return starlark.StringDict{
		"struct":          starlark.NewBuiltin("struct", starlarkstruct.Make),
		"Label":           builtin("Label", func(args arguments) starlark.Value { return args[0] }),
		"repository_rule": starlark.NewBuiltin("repository_rule", e.defineRule),
		guardName: builtin(guardName, func(args arguments) starlark.Value {
			if _, err := starlark.Call(e.thread, args[0], nil, nil); err != nil {
				e.failed("", err)
			}
			return starlark.None
		}),
	}
}

func (e *evaluator) defineRule(_ *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	rule := &standIn{e: e, name: "repository_rule", downloads: e.downloading[e.thread.CallFrame(1).Pos.Filename()], attributeTypes: map[string]string{}}
	declared, isDict := attributesOf(kwargs)["attrs"].(*starlark.Dict)
	if !isDict {
		return rule, nil
	}
	for key, value := range declared.Entries() {
		name, _ := starlark.AsString(key)
		if attribute, ok := value.(*standIn); ok {
			rule.attributeTypes[name] = attribute.resultOf
		}
	}
	return rule, nil
}

func attributesOf(kwargs []starlark.Tuple) attributes {
	byName := attributes{}
	for _, pair := range kwargs {
		byName[string(pair[0].(starlark.String))] = pair[1]
	}
	return byName
}

// standIn is any value that only Bazel or another repository could give. It takes every operation,
// and a call of it is looked at as the declaration of a repository.
type standIn struct {
	e    *evaluator
	name string
	// downloads marks a rule whose implementation may download by itself.
	downloads bool
	// attributeTypes has the type of each attribute of a rule that the tree defines, such as "label_list".
	attributeTypes map[string]string
	// foreign marks a name that was loaded from another repository, and fromBazelTools one from Bazel's own.
	foreign, fromBazelTools bool
	// resultOf names the function that returned this value.
	resultOf string
}

func (*standIn) String() string        { return unknownText }
func (*standIn) Type() string          { return "unknown" }
func (*standIn) Freeze()               {}
func (*standIn) Truth() starlark.Bool  { return true }
func (*standIn) Hash() (uint32, error) { return 0, nil }
func (s *standIn) Name() string        { return s.name }
func (*standIn) AttrNames() []string   { return []string{"bazel_version"} }

func (*standIn) Iterate() starlark.Iterator { return starlark.Tuple{}.Iterate() }

func (s *standIn) Attr(name string) (starlark.Value, error) {
	if name == "bazel_version" {
		// New enough for every "at least" check.
		return starlark.String("99.0.0"), nil
	}
	return &standIn{e: s.e, name: name}, nil
}

func (s *standIn) Get(starlark.Value) (starlark.Value, bool, error) { return s, true, nil }

func (s *standIn) Binary(syntax.Token, starlark.Value, starlark.Side) (starlark.Value, error) {
	return s, nil
}

func (s *standIn) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	attributes := attributesOf(kwargs)
	s.e.ranForeignMacro = s.e.ranForeignMacro || s.foreign
	name := attributes.text("name")
	if len(args) > 0 && name == "" {
		name, _ = starlark.AsString(args[len(args)-1])
	}
	switch s.name {
	case "workspace":
		s.e.Name, s.e.roots[name] = name, "."
	case "existing_rule":
		return starlark.Bool(s.e.declared[name]), nil
	case "existing_rules":
		rules := starlark.NewDict(len(s.e.declared))
		for declared := range s.e.declared {
			_ = rules.SetKey(starlark.String(declared), s)
		}
		return rules, nil
	case "maybe":
		if len(args) > 0 && !s.e.declared[name] {
			return starlark.Call(thread, args[0], args[1:], kwargs)
		}
	case registerPython:
		s.e.notePython()
	case "bind":
	default:
		s.e.declare(s, attributes)
	}
	return &standIn{e: s.e, resultOf: s.name}, nil
}
