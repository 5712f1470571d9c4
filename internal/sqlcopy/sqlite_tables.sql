-- Each table as an archive.Table, with its columns' types as they were declared.
SELECT json_object(
    'name', t.name,
    'sql', t.sql,
    'columns', json((
        SELECT json_group_array(json_object('name', name, 'type', type, 'not_null', json(iif("notnull", 'true', 'false')),
            'default', dflt_value, 'generated', json(iif(hidden, 'true', 'false'))) ORDER BY cid)
        FROM pragma_table_xinfo(t.name))),
    'primary_key', json((SELECT json_group_array(name ORDER BY pk) FROM pragma_table_xinfo(t.name) WHERE pk > 0)),
    'unique', json((
        SELECT json_group_array(json((SELECT json_group_array(name ORDER BY seqno) FROM pragma_index_info(i.name))))
        FROM pragma_index_list(t.name) i WHERE i.origin = 'u')),
    'foreign_keys', json((
        SELECT json_group_array(json(reference)) FROM (
            SELECT json_object('from', json_group_array("from" ORDER BY seq), 'table', "table",
                'to', json_group_array("to" ORDER BY seq) FILTER (WHERE "to" IS NOT NULL), 'on_update', on_update, 'on_delete', on_delete) AS reference
            FROM pragma_foreign_key_list(t.name) GROUP BY id))))
FROM sqlite_schema t WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY t.rowid
