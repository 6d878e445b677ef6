package hudi

import (
	"context"
	"slices"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/reader"
	"hudiflight/storage"
	"hudiflight/storage/bucket"
	"hudiflight/table"
)

// LakeOptions say how to open a lake. All are optional.
type LakeOptions struct {
	// Storage and Mergers are as in [Options].
	Storage bucket.Options
	Mergers map[string]reader.Merger
	// Catalog has the settings of single tables, the cache that all share, and any further sources of tables.
	// Its BootstrapSources default to the lake's own location.
	Catalog catalog.Options
}

// A Lake is a set of tables with names. It is safe for concurrent use, and holds nothing that needs closing.
type Lake struct {
	catalog  *catalog.Catalog
	location string
	mergers  map[string]reader.Merger
}

// OpenLake finds the tables under a local path or a URL, and opens none of them.
// A table's name comes from its path: sales/orders is "sales.orders". See [catalog.Directory].
func OpenLake(ctx context.Context, location string, options LakeOptions) (*Lake, error) {
	root, err := openStore(ctx, location, options.Storage)
	if err != nil {
		return nil, err
	}
	options.Catalog.Roots = append(slices.Clip(options.Catalog.Roots), root)
	if options.Catalog.BootstrapSources == nil {
		options.Catalog.BootstrapSources = table.NewBootstrapSources(map[string]storage.Store{root.Location(""): root})
	}
	return newLake(ctx, root.Location(""), options)
}

// OpenMetastore returns the lake of a metastore's tables, such as those of [hudiflight/catalog/hive.New].
// It lists only the databases. The metastore stays the caller's to close.
func OpenMetastore(ctx context.Context, metastore catalog.Metastore, options LakeOptions) (*Lake, error) {
	options.Catalog.Metastores = append(slices.Clip(options.Catalog.Metastores), metastore)
	return newLake(ctx, metastore.Location(), options)
}

func newLake(ctx context.Context, location string, options LakeOptions) (*Lake, error) {
	if options.Catalog.Open == nil {
		options.Catalog.Open = func(ctx context.Context, location string) (storage.Store, error) {
			return bucket.Open(ctx, location, options.Storage)
		}
	}
	tables, err := catalog.New(ctx, options.Catalog)
	if err != nil {
		return nil, err
	}
	return &Lake{catalog: tables, location: location, mergers: options.Mergers}, nil
}

// Table returns the table of a name such as "trips" or "sales.orders", in any letter case.
// It also finds a table that was created after the lake was opened. A [Table] stays where it was found, even if a metastore moves it.
func (l *Lake) Table(ctx context.Context, name string) (*Table, error) {
	named, err := l.catalog.Find(ctx, catalog.ReadingsOfText(name)...)
	if err != nil {
		return nil, err
	} else if named == nil {
		return nil, fault.NotFound("there is no table %s in %s; Lake.Tables lists those that there are", name, l.location)
	}
	return newTable(named, l.mergers), nil
}

// Tables returns the tables that the lake has now, sorted by schema and name. It leaves out views, which need SQL.
func (l *Lake) Tables(ctx context.Context) ([]*Table, error) {
	all, err := l.catalog.Tables(ctx)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(named *catalog.Table) bool { return named.View != nil })
	tables := make([]*Table, len(all))
	for i, named := range all {
		tables[i] = newTable(named, l.mergers)
	}
	return tables, nil
}

// Catalog returns the lake's tables as [hudiflight/planner.New] and [hudiflight/flight.NewServer] take them.
func (l *Lake) Catalog() *catalog.Catalog { return l.catalog }
