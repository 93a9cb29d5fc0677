package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// source is what only a package's source text tells, and reflection does not.
type source struct {
	// comments are keyed by "Type" or "Type.Field".
	comments map[string]string
	// constants are the quoted values of each string type's constants.
	constants map[string][]string
}

func readSource(dir string) (source, error) {
	src := source{comments: map[string]string{}, constants: map[string][]string{}}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return src, err
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".go") || strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, entry.Name()), nil, parser.ParseComments)
		if err != nil {
			return src, err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				src.addGroup(group)
			}
		}
	}
	return src, nil
}

func (s source) addGroup(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.comments[spec.Name.Name] = group.Doc.Text() + spec.Doc.Text()
			s.addFields(spec)
		case *ast.ValueSpec:
			if group.Tok == token.CONST {
				s.addConstants(spec)
			}
		}
	}
}

func (s source) addFields(spec *ast.TypeSpec) {
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return
	}
	for _, field := range structure.Fields.List {
		for _, name := range field.Names {
			s.comments[spec.Name.Name+"."+name.Name] = field.Doc.Text() + field.Comment.Text()
		}
	}
}

func (s source) addConstants(spec *ast.ValueSpec) {
	typeName, ok := spec.Type.(*ast.Ident)
	if !ok {
		return
	}
	for _, value := range spec.Values {
		literal, ok := value.(*ast.BasicLit)
		if ok && literal.Kind == token.STRING {
			s.constants[typeName.Name] = append(s.constants[typeName.Name], literal.Value)
		}
	}
}
