package main

const (
	values = "SELECT id, version, payload FROM "
	sums   = "SELECT count(*), sum(id)::BIGINT, sum(version)::BIGINT FROM "
)

// A queryKind is one kind of query in the mix. It returns either the rows of a span, or their digest.
type queryKind struct {
	name   string
	weight int
	// table defaults to the ledger.
	table string
	// rows is the size of the span: a few rows, a group, or all.
	rows int64
	// sql has {rows} in place of the span's rows.
	sql                                 string
	timeTravels, stalls, cancels, sorts bool
	// careless queries need more memory than there is, and must be refused.
	careless bool
}

var queryKinds = []queryKind{
	{name: "look-up", weight: 200, rows: 20, sql: values + "{rows}"},
	{name: "time travel", weight: 32, rows: 5000, sql: values + "{rows}", timeTravels: true},
	{name: "scan", weight: 40, rows: groupRows, sql: values + "{rows}"},
	{name: "aggregate", weight: 32, rows: allRows, sql: sums + "{rows}"},
	{name: "join", weight: 20, rows: groupRows, sql: sums + "(FROM {rows}) JOIN (SELECT payload FROM {rows}) USING (payload)"},
	{name: "join of a few keys", weight: 20, rows: 20, sql: values + "ledger WHERE id IN (SELECT id FROM {rows})"},
	{name: "sort", weight: 16, rows: groupRows, sql: values + "{rows} ORDER BY payload", sorts: true},
	{name: "large sort", weight: 2, rows: allRows, sql: values + "{rows} ORDER BY payload", sorts: true},
	{name: "large group-by", weight: 2, rows: allRows, sql: sums + "(SELECT min(id) AS id, min(version) AS version FROM {rows} GROUP BY payload)"},
	{name: "cancelled scan", weight: 16, rows: allRows, sql: values + "{rows}", cancels: true},
	{name: "cancelled sort", weight: 16, rows: allRows, sql: values + "{rows} ORDER BY payload", cancels: true},
	{name: "stalled scan", weight: 12, rows: 4 * groupRows, sql: values + "{rows}", stalls: true},
	{name: "stalled query", weight: 12, rows: 4 * groupRows, sql: "SELECT id, version, lower(payload) FROM {rows}", stalls: true},

	{name: "large values", weight: 6, table: "documents", rows: 100, sql: values + "{rows}"},
	{name: "large values in SQL", weight: 4, table: "documents", rows: 100, sql: "SELECT id, version, lower(payload) FROM {rows}"},
	{name: "large logs", weight: 4, table: "backlog", rows: groupRows, sql: values + "{rows}"},
	{name: "large logs in the past", weight: 1, table: "backlog", rows: allRows, sql: sums + "{rows}", timeTravels: true},

	{name: "careless repeat", weight: 1, rows: groupRows, careless: true, sql: "SELECT max(repeat(payload, 100000)) FROM {rows}"},
	{name: "careless join", weight: 1, rows: groupRows, careless: true, sql: "SELECT max(payload || (SELECT string_agg(payload) FROM {rows})) FROM {rows}"},
	{name: "careless list", weight: 1, rows: groupRows, careless: true, sql: "SELECT median(a || payload) FROM (SELECT payload AS a FROM {rows}), {rows}"},
	{name: "careless date spine", weight: 1, rows: groupRows, careless: true,
		sql: "SELECT max(generate_series(TIMESTAMP '2024-01-01' + to_seconds(id), TIMESTAMP '2026-01-01', INTERVAL 1 MINUTE)) FROM {rows}"},
}
