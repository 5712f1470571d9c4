-- Lists the ways in which this session's SQL could reach beyond its database. A role can become any role
-- of which it is a member, so each of those counts.
WITH mine AS (SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER')),
here AS (SELECT oid FROM pg_database WHERE datname = current_database())
SELECT reason FROM (
    SELECT 1, 'the database is a Kiln store' FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = 'kiln' AND c.relname = 'migrations'
    UNION ALL
    SELECT 2, format('role %I is a superuser', rolname) FROM mine WHERE rolsuper
    UNION ALL
    SELECT 3, format('role %I has CREATEROLE, CREATEDB or REPLICATION', rolname) FROM mine WHERE rolcreaterole OR rolcreatedb OR rolreplication
    UNION ALL
    SELECT 4, format('the role is a member of %I', rolname) FROM mine
    WHERE rolname LIKE 'pg\_%' AND rolname <> 'pg_database_owner'
    UNION ALL
    SELECT 5, format('role %I owns, or has rights in, the database %I', mine.rolname, d.datname)
    FROM pg_shdepend s JOIN mine ON s.refclassid = 'pg_authid'::regclass AND s.refobjid = mine.oid
    JOIN pg_database d ON d.oid = CASE WHEN s.classid = 'pg_database'::regclass THEN s.objid ELSE s.dbid END
    WHERE d.oid <> (SELECT oid FROM here)
    UNION ALL
    SELECT 6, format('the role may call %I', p.proname) FROM pg_proc p, mine
    WHERE (p.proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'pg_stat_file', 'lo_import', 'lo_export', 'pg_file_write')
        OR p.probin LIKE '%dblink') AND has_function_privilege(mine.oid, p.oid, 'EXECUTE')
    UNION ALL
    SELECT 7, format('the role may use the foreign data wrapper %I', w.fdwname) FROM pg_foreign_data_wrapper w, mine
    WHERE has_foreign_data_wrapper_privilege(mine.oid, w.oid, 'USAGE')
    UNION ALL
    SELECT 8, format('the role may use the foreign server %I', s.srvname) FROM pg_foreign_server s, mine
    WHERE has_server_privilege(mine.oid, s.oid, 'USAGE')
) AS found (rank, reason) ORDER BY rank LIMIT 1
