package syntax

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
)

var errMisprinted = fault.Unsupported("flightd cannot pass this statement on to DuckDB unchanged; write its unusual parts in another way, and report it")

// printQuery returns the SQL of a query, whose tree it uses up. DuckDB's printer has faults, such as lost
// brackets, that change a statement's meaning. So the text is parsed again, and must give the same tree.
// That also makes the safety check hold for the text that runs.
func printQuery(ctx context.Context, query node, grammar Grammar) (string, error) {
	want := canonical(query)
	sql, err := (&printer{ctx: ctx, grammar: grammar}).query(query)
	if err != nil {
		return "", err
	}
	parsed, err := decodeTree(ctx, sql, grammar)
	if err != nil {
		return "", err
	} else if statements := parsed.children("statements"); len(statements) != 1 || canonical(statements[0].child("node")) != want {
		return "", errMisprinted
	}
	return sql, nil
}

// A printer has DuckDB print a tree. The parts that DuckDB is known to print wrongly are
// taken out first and printed apart. Their text then replaces the markers left in their places.
type printer struct {
	ctx     context.Context
	grammar Grammar
	parts   []string
}

var partPattern = regexp.MustCompile(`(?:SELECT \$` + holePrefix + `q|[$']?` + holePrefix + `p)(\d+)'?`)

// marker returns the name that stands for a part. Its kind is "q" for a whole query, and else "p".
func (p *printer) marker(kind, text string) string {
	p.parts = append(p.parts, text)
	return holePrefix + kind + strconv.Itoa(len(p.parts)-1)
}

func (p *printer) query(query node) (string, error) {
	if err := walk(query, nil, func(n node, _ *scope) error { return p.takeOutFaults(n) }); err != nil {
		return "", err
	}
	return p.printAsItIs(query)
}

func (p *printer) printAsItIs(query node) (string, error) {
	encoded, err := json.Marshal(node{"error": false, "statements": []node{{"node": query}}})
	if err != nil {
		return "", err
	}
	sql, err := p.grammar.Print(p.ctx, string(encoded))
	return partPattern.ReplaceAllStringFunc(sql, func(marker string) string {
		index, _ := strconv.Atoi(partPattern.FindStringSubmatch(marker)[1])
		return p.parts[index]
	}), err
}

func (p *printer) takeOutFaults(n node) error {
	switch n.text("type") {
	case "ARRAY_EXTRACT", "ARRAY_SLICE": // In (s COLLATE nocase)[1] and (-1)[1] the brackets are lost.
		subject := n.children("children")[0]
		if subject.text("class") == "COLLATE" || strings.HasPrefix(subject.child("literal").text("text"), "-") {
			sql, err := p.query(selectOf(maps.Clone(subject)))
			subject.become(parameterNode(p.marker("p", "("+strings.TrimPrefix(sql, "SELECT ")+")")))
			return err
		}
	case "FUNCTION": // In 1 OPERATOR(main.+) 2 the schema is lost.
		if n.text("schema") != "" {
			n["is_operator"] = false
		}
	case "PIVOT": // In PIVOT ... IN (oslo) the name becomes a string, which DuckDB parses differently.
		for _, column := range n.children("pivots") {
			for _, entry := range column.children("entries") {
				for _, value := range entry.children("values") {
					if value.child("type").text("id") == "VARCHAR" {
						value["value"] = p.marker("p", sqltext.Name(value.text("value")))
					}
				}
			}
		}
	case "STRUCT_EXTRACT": // In l[1]."driver's" the apostrophe is doubled.
		if field := n.children("children")[1].child("literal"); strings.Contains(field.text("text"), "'") {
			field["text"] = p.marker("p", sqltext.Name(field.text("text")))
		}
	}
	modifiers, _ := n["modifiers"].([]any)
	if outer := outerModifiers(n.children("modifiers")); outer > 0 { // In (SELECT ... LIMIT 5) OFFSET 2 the brackets are lost.
		inner := maps.Clone(n)
		inner["modifiers"], n["modifiers"] = modifiers[:outer], modifiers[outer:]
		sql, err := p.query(inner)
		n.become(selectOf(parameterNode(p.marker("q", "("+sql+")"))), "modifiers")
		return err
	}
	if values := n.child("from_table"); values.text("type") == "EXPRESSION_LIST" && n.text("type") == "SELECT_NODE" { // VALUES gains a SELECT.
		inner := selectOf(n.children("select_list")[0])
		inner["from_table"] = values
		if err := walk(values, nil, func(n node, _ *scope) error { return p.takeOutFaults(n) }); err != nil {
			return err
		}
		sql, err := p.printAsItIs(inner)
		marked := selectOf(parameterNode(p.marker("q", strings.TrimSuffix(strings.TrimPrefix(sql, "SELECT * FROM ("), ") AS valueslist"))))
		marked["cte_map"] = n["cte_map"]
		n.become(marked, "modifiers")
		return err
	}
	return nil
}

// outerModifiers returns where the last ORDER BY and LIMIT start that need brackets before them, or 0.
func outerModifiers(modifiers []node) int {
	for i := len(modifiers) - 1; i > 0; i-- {
		before, this := modifiers[i-1].text("type"), modifiers[i].text("type")
		if before == this || strings.Contains(before, "LIMIT") {
			return i
		}
	}
	return 0
}

// selectOf returns the tree of SELECT value.
func selectOf(value node) node {
	return node{
		"type": "SELECT_NODE", "cte_map": map[string]any{}, "from_table": map[string]any{"type": "EMPTY"},
		"aggregate_handling": "STANDARD_HANDLING", "select_list": []any{map[string]any(value)},
	}
}

func parameterNode(name string) node {
	return node{"class": "PARAMETER", "type": "VALUE_PARAMETER", "identifier": name}
}
