package main

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	_ "hudiflight" // The command does not import it.
)

// These tests of the module's public API are here because this package imports all
// the public ones, so that a change to any of them discards the tests' cached results.

// goCommand runs the go command in a directory, without the network, and returns its output.
func goCommand(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Stderr = dir, &stderr
	command.Env = append(append(command.Environ(), "GOPROXY=off", "GOWORK=off"), env...)
	output, err := command.Output()
	require.NoError(t, err, "go %s: %s", args, &stderr)
	return string(output)
}

func isInternal(importPath string) bool {
	return strings.HasPrefix(importPath, "hudiflight/") && strings.Contains(importPath+"/", "/internal/")
}

// publicPackages returns the packages that another module can import.
func publicPackages(t *testing.T) (public []*types.Package) {
	var paths []string
	for path := range strings.FieldsSeq(goCommand(t, ".", nil, "list", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "hudiflight/...")) {
		if !isInternal(path) {
			paths = append(paths, path)
		}
	}
	exportFiles := map[string]string{}
	for line := range strings.Lines(goCommand(t, ".", nil, append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exportFiles[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exportFiles[path]) })
	for _, path := range paths {
		pkg, err := compiled.Import(path)
		require.NoError(t, err)
		public = append(public, pkg)
	}
	return public
}

// An apiWalker visits the types that exported names lead to, through exported fields and methods.
type apiWalker struct {
	// reachedFrom has each named type of this module that was visited, with the first name that led to it.
	reachedFrom map[*types.TypeName]string
}

func (w apiWalker) visitObject(from string, object types.Object) {
	if field, ok := object.(*types.Var); object.Exported() || ok && field.Embedded() {
		w.visit(from+"."+object.Name(), object.Type())
	}
}

func (w apiWalker) visit(from string, t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			w.visit(from, argument)
		}
		if pkg := t.Obj().Pkg(); pkg == nil || !strings.HasPrefix(pkg.Path()+"/", "hudiflight/") || w.reachedFrom[t.Obj()] != "" {
			return
		}
		w.reachedFrom[t.Obj()] = from
		w.visit(from, t.Underlying())
		for method := range t.Methods() {
			w.visitObject(from, method)
		}
	case *types.Struct:
		for field := range t.Fields() {
			w.visitObject(from, field)
		}
	case *types.Interface:
		for method := range t.Methods() {
			w.visitObject(from, method)
		}
	case *types.Signature:
		for parameter := range t.TypeParams().TypeParams() {
			w.visit(from, parameter.Constraint())
		}
		w.visit(from, t.Params())
		w.visit(from, t.Results())
	case *types.Tuple:
		for variable := range t.Variables() {
			w.visit(from, variable.Type())
		}
	case *types.Map:
		w.visit(from, t.Key())
		w.visit(from, t.Elem())
	case interface{ Elem() types.Type }: // a pointer, slice, array or channel
		w.visit(from, t.Elem())
	}
}

func TestOtherModulesCanNameEveryTypeOfTheAPI(t *testing.T) {
	walker, aliased := apiWalker{map[*types.TypeName]string{}}, map[*types.TypeName]bool{}
	for _, pkg := range publicPackages(t) {
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			walker.visitObject(pkg.Name(), object)
			_, declaresType := object.(*types.TypeName)
			if named, ok := types.Unalias(object.Type()).(*types.Named); ok && declaresType && object.Exported() {
				aliased[named.Obj()] = true
			}
		}
	}
	require.NotEmpty(t, walker.reachedFrom)
	for name, from := range walker.reachedFrom {
		if isInternal(name.Pkg().Path()) && !aliased[name] {
			t.Errorf("%s mentions %s, which no public package names; use a public type, or export an alias", from, name.Type())
		}
	}
}
