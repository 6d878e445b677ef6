package mdt

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
)

// A secondary index has a key <value>$<record key> for each row, both parts escaped.
var (
	escape    = strings.NewReplacer(`\`, `\\`, `$`, `\$`)
	unescape  = strings.NewReplacer(`\\`, `\`, `\$`, `$`, "\\\x00", "\x00")
	valuePart = regexp.MustCompile(`(?s)^(?:[^\\$]|\\.)*\$`)
)

// RecordKeys returns the keys of the rows that have one of the values in a
// secondary index. It gives up, with [fault.ErrLimit], past limit entries.
// No value may hold a NUL, which releases escape differently.
func (t *Table) RecordKeys(ctx context.Context, index Definition, values []string, limit int) ([]string, error) {
	keys, entries := map[string]bool{}, 0
	for _, value := range values {
		want := keyQuery{text: escape.Replace(value) + "$", prefix: true, limit: limit}
		versions, err := t.findEntries(ctx, index, want)
		if err != nil {
			return nil, err
		} else if entries += len(versions); entries > limit {
			return nil, fault.Limit("more than %d rows match", limit)
		}
		addedAt := map[string]string{}
		for _, version := range versions {
			deleted := true
			if _, err := version.decode(secondaryPayload, func(c *avro.Cursor) { deleted = c.Bool() }); err != nil {
				return nil, err
			}
			// A commit that moves a row both adds and deletes its entry, in no set order.
			if key := unescape.Replace(string(version.key[len(want.text):])); !deleted {
				addedAt[key] = version.layer.instant
			} else if addedAt[key] != version.layer.instant {
				delete(addedAt, key)
			}
		}
		for key := range addedAt {
			keys[key] = true
		}
	}
	return slices.Sorted(maps.Keys(keys)), nil
}

func (t *Table) findEntries(ctx context.Context, index Definition, want keyQuery) ([]record, error) {
	shards, err := t.globalShards(ctx, index.Name)
	if err != nil {
		return nil, err
	}
	if index.Version != "V2" { // Version 1 hashes the record key too, so any shard may hold the value.
		if err := t.checkShardCount(ctx, shards, 0, wholeKey); err != nil {
			return nil, err
		}
		return t.scan(ctx, index.Name, want)
	}
	number := shardNumber(want.text, len(shards))
	versions, err := t.find(ctx, shards[number], want)
	if err == nil && len(versions) == 0 {
		err = t.checkShardCount(ctx, shards, number, valuePart.FindString)
	}
	return versions, err
}
