package main

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"mcpg/target/wire"
)

// typeParameter stands for the parameter of a generic type, which reflection only sees filled in.
type typeParameter struct{}

// module is the TypeScript file of one Go package.
type module struct {
	source
	packagePath  string
	declarations map[string]string // by type name
	imports      map[string]bool   // names of other modules
}

// generator follows encoding/json's rules to declare types.
type generator struct {
	root    string             // of the repository
	modules map[string]*module // by package name
	errs    []error
}

// generate returns the text of each file by its name.
func generate(root string, types []reflect.Type) (map[string]string, error) {
	g := &generator{root: root, modules: map[string]*module{}}
	for _, t := range types {
		g.declare(t)
	}
	files := map[string]string{}
	for name, m := range g.modules {
		files[name+".ts"] = m.text()
	}
	return files, errors.Join(g.errs...)
}

func (m *module) text() string {
	text := "// Code generated from " + m.packagePath + " by make web. DO NOT EDIT.\n"
	for _, name := range slices.Sorted(maps.Keys(m.imports)) {
		text += fmt.Sprintf("import type * as %s from \"./%s\";\n", aliasOf(name), name)
	}
	for _, name := range slices.Sorted(maps.Keys(m.declarations)) {
		text += "\n" + m.declarations[name]
	}
	return text
}

func (g *generator) moduleOf(t reflect.Type) *module {
	name := path.Base(t.PkgPath())
	if m, ok := g.modules[name]; ok {
		if m.packagePath != t.PkgPath() {
			g.errs = append(g.errs, fmt.Errorf("%s and %s would both be %s.ts", m.packagePath, t.PkgPath(), name))
		}
		return m
	}
	src, err := readSource(filepath.Join(g.root, strings.TrimPrefix(t.PkgPath(), "mcpg/")))
	g.errs = append(g.errs, err)
	m := &module{source: src, packagePath: t.PkgPath(), declarations: map[string]string{}, imports: map[string]bool{}}
	g.modules[name] = m
	return m
}

// declare adds a named struct or string type to its module, unless it is there.
func (g *generator) declare(t reflect.Type) {
	m := g.moduleOf(t)
	name, _, generic := strings.Cut(t.Name(), "[")
	if _, ok := m.declarations[name]; ok {
		return
	}
	m.declarations[name] = "" // so that a type that contains itself is declared once

	text := docComment(m.comments[name], "")
	if t.Kind() == reflect.String {
		union := strings.Join(m.constants[name], " | ")
		m.declarations[name] = fmt.Sprintf("%sexport type %s = %s;\n", text, name, cmp.Or(union, "string"))
		return
	}
	text += "export interface " + name
	if generic {
		text += "<T>"
	}
	m.declarations[name] = text + g.structBody(m, t, name) + "\n"
}

// structBody returns what follows an interface's name. An embedded struct becomes one that it extends.
func (g *generator) structBody(m *module, t reflect.Type, typeName string) string {
	var extended []string
	var fields string
	for field := range t.Fields() {
		tag := field.Tag.Get("json")
		switch {
		case tag == "-":
		case field.Anonymous && tag == "":
			extended = append(extended, g.nonNull(m, field.Type))
		case field.IsExported():
			fields += g.field(m, field, typeName+"."+field.Name)
		}
	}
	if len(extended) == 0 {
		return " {\n" + fields + "}"
	}
	return " extends " + strings.Join(extended, ", ") + " {\n" + fields + "}"
}

// nonNull is expression for a place where a pointer is never nil.
func (g *generator) nonNull(m *module, t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return g.expression(m, t)
}

func (g *generator) field(m *module, field reflect.StructField, qualifiedName string) string {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	name = cmp.Or(name, field.Name)
	fieldType := field.Type
	optional := strings.Contains(options, "omitzero") || strings.Contains(options, "omitempty") && fieldType.Kind() != reflect.Struct
	if optional {
		name += "?"
	}
	if optional && fieldType.Kind() == reflect.Pointer {
		fieldType = fieldType.Elem() // nil is left out, so it is never null
	}
	expression := g.expression(m, fieldType)
	if slices.Contains(nullableLists, path.Base(m.packagePath)+"."+qualifiedName) {
		expression += " | null"
	}
	return docComment(m.comments[qualifiedName], "  ") + "  " + name + ": " + expression + ";\n"
}

// expression returns how a type is written in module m.
func (g *generator) expression(m *module, t reflect.Type) string {
	switch t {
	case reflect.TypeFor[typeParameter]():
		return "T"
	case reflect.TypeFor[wire.JSON]():
		return "unknown"
	case reflect.TypeFor[time.Time]():
		return "string"
	}
	named := t.PkgPath() != ""
	switch {
	case t.Kind() == reflect.Pointer:
		return g.expression(m, t.Elem()) + " | null"
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		g.errs = append(g.errs, fmt.Errorf("%s writes its own JSON, so its TypeScript type has to be added to the generator", t))
		return "unknown"
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "string"
	case named && (t.Kind() == reflect.Struct || t.Kind() == reflect.String):
		return g.reference(m, t)
	case t.Kind() == reflect.Struct:
		return strings.TrimSpace(strings.ReplaceAll(g.structBody(m, t, ""), "\n", "\n  "))
	case t.Kind() == reflect.Slice:
		return g.nonNull(m, t.Elem()) + "[]"
	case t.Kind() == reflect.Map:
		return "Record<string, " + g.expression(m, t.Elem()) + ">"
	case t.Kind() == reflect.String:
		return "string"
	case t.Kind() == reflect.Bool:
		return "boolean"
	case t.ConvertibleTo(reflect.TypeFor[float64]()):
		return "number"
	}
	g.errs = append(g.errs, fmt.Errorf("%s has no TypeScript type", t))
	return "unknown"
}

// reference declares a named type, and returns its name in module m.
func (g *generator) reference(m *module, t reflect.Type) string {
	g.declare(t)
	if t.PkgPath() == m.packagePath {
		return t.Name()
	}
	other := path.Base(t.PkgPath())
	m.imports[other] = true
	return aliasOf(other) + "." + t.Name()
}

// aliasOf returns the name that a package is imported under. "export" is a reserved word in TypeScript.
func aliasOf(pkg string) string {
	if pkg == "export" {
		return "exporting"
	}
	return pkg
}

func docComment(comment, indent string) string {
	comment = strings.ReplaceAll(strings.TrimSpace(comment), "*/", `*\/`)
	if comment == "" {
		return ""
	}
	if !strings.Contains(comment, "\n") {
		return indent + "/** " + comment + " */\n"
	}
	lineStart := "\n" + indent + " * "
	return indent + "/**" + lineStart + strings.ReplaceAll(comment, "\n", lineStart) + "\n" + indent + " */\n"
}
