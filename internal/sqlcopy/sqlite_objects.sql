-- Each index, view and trigger as an archive.Object.
SELECT json_object(
    'kind', o.type, 'name', o.name, 'table', iif(o.type = 'view', '', o.tbl_name), 'sql', o.sql,
    'unique', json(iif(i."unique", 'true', 'false')),
    'columns', json((
        SELECT json_group_array(name ORDER BY seqno) FROM pragma_index_xinfo(i.name) WHERE key AND NOT i.partial
        HAVING min(cid) >= 0 AND min(upper(coll) = 'BINARY'))))
FROM sqlite_schema o LEFT JOIN pragma_index_list(o.tbl_name) i ON o.type = 'index' AND i.name = o.name
WHERE o.type <> 'table' AND o.sql IS NOT NULL ORDER BY o.type = 'trigger', o.rowid
