@ share i total i parts → i { / total parts }

@ descend i depth → i { ? == depth 0 ( share 1 depth ) + 1 ( descend - depth 1 ) }

@ main → i { ( descend 4000 ) }
