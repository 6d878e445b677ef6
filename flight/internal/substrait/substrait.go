// Package substrait translates a Substrait plan into one SELECT in DuckDB's SQL.
//
// It walks the raw protobuf and knows functions by their base names, because
// producers' extension references and signatures seldom resolve. Tables and columns
// are found by name, so a plan's base schema may list any of a table's columns.
// The SQL is as untrusted as the plan, and gets the checks of any other query.
package substrait

import (
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb/extensions"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
)

const (
	maxPlanBytes = 4 << 20
	// maxDepth counts relations and expressions. Each takes up to three protobuf messages.
	maxDepth = 400
	// maxWork bounds the total bytes of SQL written during translation. A small plan can expand enormously by repeating
	// a field or a subtree.
	maxWork = 64 << 20
)

// The producers that need special handling, by the names that their plans carry.
const (
	dataFusion = "datafusion"
	duckDB     = "duckdb"
)

// ToSQL translates a serialised plan.
func ToSQL(plan []byte) (string, error) {
	if len(plan) > maxPlanBytes {
		return "", fault.Limit("the Substrait plan has %d bytes, and the limit is %d", len(plan), maxPlanBytes)
	}
	var parsed pb.Plan
	if err := (proto.UnmarshalOptions{RecursionLimit: 4 * maxDepth}).Unmarshal(plan, &parsed); err != nil {
		return "", fault.Invalid("expected a Substrait plan in binary protobuf, nested at most %d deep: %w", maxDepth, err)
	}
	if err := protorange.Range(parsed.ProtoReflect(), refuseEnhancement); err != nil {
		return "", err
	}
	// In Substrait a projection appends columns to its input. Old DataFusion and DuckDB plans, which have no emit
	// mapping, mean it to replace the input. DataFusion now always writes a mapping, so its absence marks an old plan.
	// DuckDB does not, so try the standard reading first: an old plan ends in a projection, and fails under that
	// reading for having too few names.
	producer := strings.ToLower(parsed.GetVersion().GetProducer())
	sql, err := translate(&parsed, producer, producer == dataFusion)
	if err != nil && producer == duckDB {
		if sql, err := translate(&parsed, producer, true); err == nil {
			return sql, nil
		}
	}
	return sql, err
}

// refuseEnhancement fails on an enhancement. Unlike an optimization, that kind of extension changes a plan's meaning
// and cannot be ignored.
func refuseEnhancement(path protopath.Values) error {
	if message, ok := path.Index(-1).Value.Interface().(interface{ Interface() proto.Message }); ok {
		if extension, ok := message.Interface().(*extensions.AdvancedExtension); ok && extension.GetEnhancement() != nil {
			return fault.Unsupported("the Substrait enhancement %q is not supported", extension.GetEnhancement().GetTypeUrl())
		}
	}
	return nil
}

// A translator keeps its first error, after which its methods return placeholders.
type translator struct {
	plan               *pb.Plan
	producer           string
	projectionsReplace bool
	functions          map[uint32]string
	// scopes has the columns of the queries around the current subquery, outermost first.
	scopes               [][]value
	aliases, depth, work int
	err                  error
}

func translate(plan *pb.Plan, producer string, projectionsReplace bool) (string, error) {
	t := &translator{plan: plan, producer: producer, projectionsReplace: projectionsReplace, functions: map[uint32]string{}}
	for _, declaration := range plan.GetExtensions() {
		if function := declaration.GetExtensionFunction(); function != nil {
			name, _, _ := strings.Cut(function.GetName(), ":")
			t.functions[function.GetFunctionAnchor()] = strings.ToLower(name)
		}
	}
	roots := slices.DeleteFunc(slices.Clone(plan.GetRelations()), func(r *pb.PlanRel) bool { return r.GetRoot() == nil })
	if len(roots) != 1 {
		return "", fault.Invalid("a Substrait plan needs one root relation, and this has %d", len(roots))
	}
	root := roots[0].GetRoot()
	result := t.relation(root.GetInput())
	types := make([]dataType, len(result.columns))
	for i, column := range result.columns {
		types[i] = column.dataType
	}
	var names []string
	for _, column := range t.assignNames(types, root.GetNames()) {
		names = append(names, sqltext.Name(column.name))
	}
	if len(names) == 0 {
		t.invalid("its result has no columns")
	}
	if sql := t.render(result, names); t.err == nil {
		return sql, nil
	}
	return "", t.err
}

func (t *translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translator) invalid(format string, args ...any) {
	t.fail(fault.Invalid("invalid Substrait plan: "+format, args...))
}

func (t *translator) unsupported(format string, args ...any) {
	t.fail(fault.Unsupported("Substrait's "+format+" is not supported; send the query as SQL", args...))
}

// enter reports whether to go on, one level deeper. The caller defers leave.
func (t *translator) enter() bool {
	if t.depth++; t.depth > maxDepth {
		t.fail(fault.Limit("the Substrait plan is nested more than %d deep", maxDepth))
	}
	return t.charge(0)
}

func (t *translator) leave() { t.depth-- }

// charge counts a step that writes some bytes against maxWork, and reports whether to go on.
func (t *translator) charge(bytes int) bool {
	const perStep = 32
	if t.work += perStep + bytes; t.work > maxWork {
		t.fail(fault.Limit("the Substrait plan is too large once it is written as SQL"))
	}
	return t.err == nil
}

// itemAt returns the item that a plan refers to by position, or records an error if there is none.
func itemAt[T any, I int32 | uint32](t *translator, items []T, index I, what string) (item T) {
	if index < 0 || int(index) >= len(items) {
		t.invalid("it refers to %s %d, and there are %d", what, index, len(items))
		return item
	}
	return items[index]
}

// oneofName returns the name of the field that is set in a message's first oneof.
func oneofName(message proto.Message) string {
	m := message.ProtoReflect()
	if field := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); field != nil {
		return string(field.Name())
	}
	return "of a missing or newer kind"
}
