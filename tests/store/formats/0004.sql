BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE attempt (
	"key" VARCHAR NOT NULL, 
	task_run_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	cmd VARCHAR NOT NULL, 
	boot VARCHAR NOT NULL, 
	decided_at DOUBLE NOT NULL, 
	host VARCHAR, 
	queue VARCHAR, 
	place VARCHAR, 
	worker VARCHAR, 
	unheard_since DOUBLE, 
	pid INTEGER, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	ending VARCHAR(16), 
	exit_code INTEGER, 
	detail VARCHAR NOT NULL, 
	params JSON NOT NULL, 
	"values" JSON NOT NULL, 
	PRIMARY KEY ("key"), 
	CONSTRAINT one_attempt_for_each_number UNIQUE (task_run_id, number)
);
INSERT INTO "attempt" VALUES('2027-01-01/1.1.1a2cf7c9cac',1,1,'true','another-boot',1.79877738001277923584e+09,'batch',NULL,NULL,NULL,NULL,28217,1.79877738005282330513e+09,1.79877738005532240868e+09,'EXITED',0,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/3.1.1a2cf7c9cd9',3,1,'echo rows=7 >> $EASYTASK_OUTPUT','another-boot',1.79877738005798149109e+09,'batch',NULL,NULL,NULL,NULL,28220,1.79877738007227015495e+09,1.79877738007599401474e+09,'EXITED',0,'','{}','{"rows": "7"}');
INSERT INTO "attempt" VALUES('2027-01-01/6.1.1a2cf7c9cdf',6,1,'true','another-boot',1.79877738006316947937e+09,'elsewhere','elsewhere',NULL,'batch-be1816ccc592',NULL,28230,1.79877738012572908401e+09,1.79877738012817311287e+09,'EXITED',0,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/8.1.1a2cf7c9ce0',8,1,'echo $$ >> long.ran; until [ -e long.gate ]; do sleep 0.02; done','another-boot',1.79877738006485962868e+09,'batch',NULL,NULL,NULL,NULL,28222,1.79877738007717370987e+09,NULL,NULL,NULL,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/4.1.1a2cf7c9ced',4,1,'test -e mended','another-boot',1.79877738007790875435e+09,'batch',NULL,NULL,NULL,NULL,28224,1.79877738008332657814e+09,1.79877738008750414848e+09,'EXITED',1,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/4.2.1a2cf7c9cfa',4,2,'test -e mended','another-boot',1.79877738009025526047e+09,'batch',NULL,NULL,NULL,NULL,28225,1.79877738009946036339e+09,1.79877738010331201553e+09,'EXITED',1,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/9.1.1a2cf7c9e48',9,1,'true','another-boot',1.79877738042400193214e+09,'batch',NULL,NULL,NULL,NULL,28274,1.79877738042738962173e+09,1.79877738042987036705e+09,'EXITED',0,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/11.1.1a2cf7c9edf',11,1,'true','another-boot',1.79877738057561445236e+09,'batch',NULL,NULL,NULL,NULL,28287,1.7987773806032128334e+09,1.79877738060772395134e+09,'EXITED',0,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/13.1.1a2cf7c9f06',13,1,'true','another-boot',1.79877738061427807808e+09,'batch',NULL,NULL,NULL,NULL,28289,1798777380.63901,1.79877738064346194267e+09,'EXITED',0,'','{}','{}');
CREATE TABLE definition (
	version VARCHAR NOT NULL, 
	job VARCHAR NOT NULL, 
	document JSON NOT NULL, 
	sources JSON NOT NULL, 
	loaded_at DOUBLE NOT NULL, 
	PRIMARY KEY (version)
);
INSERT INTO "definition" VALUES('d1fce85cbbd3544b','etl','{"name": "etl", "cron": "0 3 29 2 *", "tasks": [{"name": "fetch", "cmd": "echo rows=7 >> $EASYTASK_OUTPUT"}, {"name": "load", "cmd": "test -e mended", "dependency": "V:fetch.rows > 0", "retry_attempts": 1, "alert": "hook"}, {"name": "report", "cmd": "true", "dependency": "S:load"}]}','{"etl/fetch": ["jobs/jobs.json", 6], "etl/load": ["jobs/jobs.json", 10], "etl/report": ["jobs/jobs.json", 17], "etl": ["jobs/jobs.json", 2]}',1.79877737998343372345e+09);
INSERT INTO "definition" VALUES('22206c0fdf81f744','billing','{"name": "billing", "dependency": "S:etl", "tasks": [{"name": "invoice", "cmd": "echo $$ >> invoice.ran"}]}','{"billing/invoice": ["jobs/jobs.json", 28], "billing": ["jobs/jobs.json", 24]}',1.79877737998343372345e+09);
INSERT INTO "definition" VALUES('1040ef10d285f970','feed','{"name": "feed", "tasks": [{"name": "fetch", "cmd": "true"}]}','{"feed/fetch": ["jobs/jobs.json", 37], "feed": ["jobs/jobs.json", 34]}',1.79877737998343372345e+09);
INSERT INTO "definition" VALUES('5084676934452f6c','report','{"name": "report", "dependency": "S:feed", "tasks": [{"name": "send", "cmd": "true"}]}','{"report/send": ["jobs/jobs.json", 47], "report": ["jobs/jobs.json", 43]}',1.79877737998343372345e+09);
INSERT INTO "definition" VALUES('342079c64699474c','drop','{"cmd": "true", "name": "drop", "on_file": {"file": "*.csv", "stable_for": 0}}','{"drop": ["jobs/jobs.json", 53]}',1.79877737998343372345e+09);
INSERT INTO "definition" VALUES('c324212f4d636cfd','tick','{"cmd": "true", "name": "tick", "every": "1s"}','{"tick": ["jobs/jobs.json", 61]}',1.79877737998343372345e+09);
INSERT INTO "definition" VALUES('c4f5b553a064a976','far','{"cmd": "true", "name": "far", "run_on_host": "elsewhere"}','{"far": ["jobs/jobs.json", 66]}',1.79877737998343372345e+09);
INSERT INTO "definition" VALUES('de5dd0fc0256502f','held','{"cmd": "echo $$ >> held.ran", "name": "held"}','{"held": ["jobs/jobs.json", 71]}',1.79877737998343372345e+09);
INSERT INTO "definition" VALUES('c343c7f904ec482f','long','{"cmd": "echo $$ >> long.ran; until [ -e long.gate ]; do sleep 0.02; done", "name": "long"}','{"long": ["jobs/jobs.json", 75]}',1.79877737998343372345e+09);
CREATE TABLE delivery (
	id INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	name VARCHAR NOT NULL, 
	run_id INTEGER, 
	status VARCHAR NOT NULL, 
	notifier VARCHAR NOT NULL, 
	addresses JSON NOT NULL, 
	subject VARCHAR NOT NULL, 
	body VARCHAR NOT NULL, 
	tries INTEGER NOT NULL, 
	error VARCHAR, 
	due_at DOUBLE, 
	delivered_at DOUBLE, 
	reached JSON NOT NULL, 
	dismissed BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "delivery" VALUES(1,1.79877738013007283211e+09,'etl/load',4,'FAILED','hook','{}','etl/load FAILED','etl/load is FAILED in the run of 2027-01-01: exit 1, attempt 2 of 2.

On batch: easytask -C /srv/ops why etl/load --run 2
To stop reminders, on batch: easytask -C /srv/ops ack 1',1,NULL,NULL,1.79877738075386881828e+09,'[]',0);
CREATE TABLE event (
	id INTEGER NOT NULL, 
	event VARCHAR NOT NULL, 
	target VARCHAR, 
	actor VARCHAR NOT NULL, 
	origin VARCHAR NOT NULL, 
	at DOUBLE NOT NULL, 
	accepted BOOLEAN NOT NULL, 
	reason VARCHAR NOT NULL, 
	note VARCHAR, 
	run_id INTEGER, 
	options JSON NOT NULL, 
	"key" VARCHAR, 
	digest VARCHAR, 
	differences JSON NOT NULL, 
	forbidden BOOLEAN NOT NULL, 
	reached JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "event" VALUES(1,'START',NULL,'ops','scheduler',1.79877737995011138916e+09,1,'started as a service, as process 28139',NULL,NULL,'{}',NULL,NULL,'[]',0,'["etl/", "billing/", "feed/", "report/", "drop/", "tick/", "far/", "held/", "long/"]');
INSERT INTO "event" VALUES(2,'HOLD','held','ops','cli',1.79877738004434895515e+09,1,'held is held; what is running goes on','maintenance',NULL,'{}','39ec5d3c0448ec412592f89f','61a861af1e2be52058cabd2a122653c35ceb3ce5b52c3d8d131e61cd4154a803','[]',0,'[]');
INSERT INTO "event" VALUES(3,'FORCE_RUN_TASK','etl','ops','cli',1.79877738006304931641e+09,1,'started a new run of 2027-01-01 04:23',NULL,2,'{}','7ee0fcee22656b122c934f75','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'["etl/fetch", "etl/load", "etl/report"]');
INSERT INTO "event" VALUES(4,'FORCE_RUN_TASK','far','ops','cli',1.79877738006411886215e+09,1,'started a new run of 2027-01-01 04:23',NULL,6,'{}','7ee0fcee22656b122c934f75','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'[]');
INSERT INTO "event" VALUES(5,'FORCE_RUN_TASK','held','ops','cli',1.79877738006483101845e+09,1,'started a new run of 2027-01-01 04:23; it waits for a release, as it is held by ops: maintenance',NULL,7,'{}','7ee0fcee22656b122c934f75','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'[]');
INSERT INTO "event" VALUES(6,'FORCE_RUN_TASK','long','ops','cli',1.79877738006561350822e+09,1,'started a new run of 2027-01-01 04:23',NULL,8,'{}','7ee0fcee22656b122c934f75','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'[]');
INSERT INTO "event" VALUES(7,'FORCE_RUN_TASK','feed','ops','cli',1.79877738057722854614e+09,1,'started a new run of 2027-01-01 04:23',NULL,10,'{}','8a81c191f947fbeeeedbf63b','8dc91977901c2556d83f375b634598ce417fbc9385b7cf10595cb3eb105bd547','[]',0,'["feed/fetch"]');
INSERT INTO "event" VALUES(8,'MODIFY_TASK_STATUS','feed/fetch','ops','cli',1.79877738072186017036e+09,1,'marked SKIPPED in the run of 2027-01-01 04:23',NULL,10,'{"status": "SKIPPED"}','fd0614defeda76537e68ccaf','49914ad29ad17eaebbaf896a15e7411bea6931be03f4cbfb1d89c530ef73dc24','[]',0,'["feed", "report", "report/send"]');
INSERT INTO "event" VALUES(9,'BYPASS_TASK','far','ops','cli',1.79877738073249554634e+09,1,'bypassed in every run until that is undone; its next run is the next that is forced',NULL,NULL,'{"always": true}','0c4e02f03a2b49ca87830b9f','086d5efebee5ab44ee87ae0fae90f99b3c21cf9442781bfeb08d5b64808f3d40','[]',0,'[]');
INSERT INTO "event" VALUES(10,'DISABLE_TASK','tick','ops','cli',1.79877738074164485931e+09,1,'disabled until it is enabled',NULL,NULL,'{}','e3131149782dd97da44ba575','fe89ebd6432f243594b4e5b6445e4080b3fe51e3bdd64dc2c9c4b1c895762520','[]',0,'[]');
INSERT INTO "event" VALUES(11,'NOTE','etl','ops','cli',1.79877738075067901611e+09,1,'noted on the run of 2027-01-01 04:23','Zoë''s on it',2,'{}','a8e486d5936dbc62deb8df60','feee87470c115df2a2bc9b9793d039f1c67a1a1a113493f8a5bab5b67e532c11','[]',0,'[]');
CREATE TABLE grid_row (
	name VARCHAR NOT NULL, 
	job VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	place INTEGER NOT NULL, 
	member_place INTEGER NOT NULL, 
	item_place INTEGER NOT NULL, 
	id VARCHAR, 
	state VARCHAR(16) NOT NULL, 
	reason VARCHAR NOT NULL, 
	marks JSON NOT NULL, 
	run_id INTEGER, 
	run_date DATE, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	attempt INTEGER NOT NULL, 
	attempt_key VARCHAR, 
	exit_code INTEGER, 
	done INTEGER NOT NULL, 
	total INTEGER NOT NULL, 
	next_at DOUBLE, 
	frozen BOOLEAN NOT NULL, 
	disabled BOOLEAN NOT NULL, 
	held BOOLEAN NOT NULL, 
	ignored BOOLEAN NOT NULL, 
	section VARCHAR, 
	host VARCHAR, 
	team VARCHAR, 
	instance VARCHAR, 
	record JSON NOT NULL, 
	signs JSON, 
	frozen_on JSON, 
	waited DOUBLE DEFAULT '0' NOT NULL, 
	revision INTEGER NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "grid_row" VALUES('etl','etl','group',0,0,0,NULL,'FAILED','load failed','["note by ops: Zo\u00eb''s on it"]',2,'2027-01-01',1.79877738005798149109e+09,1.79877738010782384872e+09,0,NULL,NULL,3,3,1835406000.0,0,0,0,0,NULL,NULL,NULL,NULL,'["F", [2], []]','[]','[]',0.0,21);
INSERT INTO "grid_row" VALUES('etl/fetch','etl','task',0,1,0,NULL,'SUCCESS','','[]',3,'2027-01-01',1.79877738007227015495e+09,1.79877738007599401474e+09,1,'2027-01-01/3.1.1a2cf7c9cd9',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["S", [3], [0.004]]','[]','[]',0.0,6);
INSERT INTO "grid_row" VALUES('etl/load','etl','task',0,2,0,NULL,'FAILED','exit 1, attempt 2 of 2','[]',4,'2027-01-01',1.79877738008332657814e+09,1.79877738010331201553e+09,2,'2027-01-01/4.2.1a2cf7c9cfa',1,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["F", [4], []]','[]','[]',0.0,10);
INSERT INTO "grid_row" VALUES('etl/report','etl','task',0,3,0,NULL,'BLOCKED','needs load','[]',5,'2027-01-01',NULL,1.79877738010782384872e+09,0,NULL,NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["B", [5], []]','[]','[]',0.0,10);
INSERT INTO "grid_row" VALUES('billing','billing','group',1,0,0,NULL,'IDLE','runs after etl','[]',NULL,NULL,NULL,NULL,0,NULL,NULL,0,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,2);
INSERT INTO "grid_row" VALUES('billing/invoice','billing','task',1,1,0,NULL,'IDLE','','[]',NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,2);
INSERT INTO "grid_row" VALUES('feed','feed','group',2,0,0,NULL,'SKIPPED','every member was skipped','[]',10,'2027-01-01',1.79877738057561445236e+09,1.79877738072072386742e+09,0,NULL,NULL,1,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["K", [10], [0.039]]','[]','[]',1.06445789337158203125e-01,18);
INSERT INTO "grid_row" VALUES('feed/fetch','feed','task',2,1,0,NULL,'SKIPPED','marked SKIPPED by ops','[]',11,'2027-01-01',1.7987773806032128334e+09,1.79877738072072386742e+09,1,'2027-01-01/11.1.1a2cf7c9edf',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["K", [11], [0.005]]','[]','[]',1.1299991607666015625e-01,18);
INSERT INTO "grid_row" VALUES('report','report','group',3,0,0,NULL,'SUCCESS','','["stale: it ran on a result of feed/fetch that was replaced (marked SKIPPED by ops)"]',12,'2027-01-01',1.79877738061427807808e+09,1.79877738064982914925e+09,0,NULL,NULL,1,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["!", [12], [0.036]]','[{"is": "Sign", "value": "STALE"}]','[]',0.0,18);
INSERT INTO "grid_row" VALUES('report/send','report','task',3,1,0,NULL,'SUCCESS','','["stale: it ran on a result of feed/fetch that was replaced (marked SKIPPED by ops)"]',13,'2027-01-01',1798777380.63901,1.79877738064346194267e+09,1,'2027-01-01/13.1.1a2cf7c9f06',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["!", [13], [0.004]]','[{"is": "Sign", "value": "STALE"}]','[]',0.0,18);
INSERT INTO "grid_row" VALUES('drop','drop','task',4,0,0,NULL,'SUCCESS','','["file rates.csv"]',9,'2027-01-01',1.79877738042738962173e+09,1.79877738042987036705e+09,1,'2027-01-01/9.1.1a2cf7c9e48',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["S", [9], [0.002]]','[]','[]',0.0,14);
INSERT INTO "grid_row" VALUES('tick','tick','task',5,0,0,NULL,'SUCCESS','','["disabled by ops"]',1,'2027-01-01',1.79877738005282330513e+09,1.79877738005532240868e+09,1,'2027-01-01/1.1.1a2cf7c9cac',0,0,0,NULL,0,1,0,0,NULL,NULL,NULL,NULL,'["S", [1], [0.002]]','[]','[]',0.0,20);
INSERT INTO "grid_row" VALUES('far','far','task',6,0,0,NULL,'SUCCESS','','["every run is bypassed by ops"]',6,'2027-01-01',1.79877738012572908401e+09,1.79877738012817311287e+09,1,'2027-01-01/6.1.1a2cf7c9cdf',0,0,0,NULL,0,0,0,0,NULL,'elsewhere',NULL,NULL,'["S", [6], [0.002]]','[{"is": "Sign", "value": "WILL_BYPASS"}]','[]',0.0,19);
INSERT INTO "grid_row" VALUES('held','held','task',7,0,0,NULL,'ACTIVE','held by ops: maintenance','[]',7,'2027-01-01',NULL,NULL,0,NULL,NULL,0,0,NULL,0,0,1,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,5);
INSERT INTO "grid_row" VALUES('long','long','task',8,0,0,NULL,'RUNNING','','[]',8,'2027-01-01',1.79877738007717370987e+09,NULL,1,'2027-01-01/8.1.1a2cf7c9ce0',NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,11);
CREATE TABLE hold (
	scope VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	until DOUBLE, 
	since DOUBLE NOT NULL, 
	PRIMARY KEY (scope, since)
);
INSERT INTO "hold" VALUES('target held','held by ops: maintenance',NULL,0.0);
CREATE TABLE job (
	name VARCHAR NOT NULL, 
	version VARCHAR NOT NULL, 
	place INTEGER NOT NULL, 
	removed BOOLEAN NOT NULL, 
	adhoc BOOLEAN NOT NULL, 
	since DOUBLE NOT NULL, 
	cursor DOUBLE NOT NULL, 
	fired_until DOUBLE NOT NULL, 
	before_loading VARCHAR(16), 
	starts JSON, 
	notice JSON, 
	flags JSON NOT NULL, 
	latest_run_id INTEGER, 
	baseline JSON, 
	upstreams VARCHAR NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "job" VALUES('etl','d1fce85cbbd3544b',0,0,0,1.79877737992313146591e+09,1.79877737992313146591e+09,0.0,NULL,NULL,NULL,'{}',2,NULL,'');
INSERT INTO "job" VALUES('billing','22206c0fdf81f744',1,0,0,1.79877737992313146591e+09,1.79877737992313146591e+09,0.0,NULL,NULL,NULL,'{}',NULL,NULL,'etl');
INSERT INTO "job" VALUES('feed','1040ef10d285f970',2,0,0,1.79877737992313146591e+09,1.79877737992313146591e+09,0.0,NULL,NULL,NULL,'{}',10,NULL,'');
INSERT INTO "job" VALUES('report','5084676934452f6c',3,0,0,1.79877737992313146591e+09,1.79877737992313146591e+09,0.0,NULL,NULL,NULL,'{}',12,NULL,'feed');
INSERT INTO "job" VALUES('drop','342079c64699474c',4,0,0,1.79877737992313146591e+09,1.79877738036997723579e+09,0.0,NULL,NULL,NULL,'{}',9,'{"is": "Baseline", "at": 1798777379.9231315, "place": "0a5489e94a7a", "passed_over": 0, "scope": {"is": "Scope", "host": null, "base": "", "patterns": ["*.csv"]}}','');
INSERT INTO "job" VALUES('tick','c324212f4d636cfd',5,0,0,1.79877737992313146591e+09,1798777380.0,0.0,NULL,NULL,NULL,'{"tick": {"frozen": {}, "unfrozen": null, "disabled": {"is": "ByOperator", "action": {"is": "Action", "value": "DISABLED"}, "actor": "ops"}, "enabled": false, "bypasses": []}}',1,NULL,'');
INSERT INTO "job" VALUES('far','c4f5b553a064a976',6,0,0,1.79877737992313146591e+09,1.79877737992313146591e+09,0.0,NULL,NULL,NULL,'{"far": {"frozen": {}, "unfrozen": null, "disabled": null, "enabled": false, "bypasses": [{"is": "Bypass", "by": {"is": "ByOperator", "action": {"is": "Action", "value": "BYPASSED"}, "actor": "ops"}, "always": true}]}}',6,NULL,'');
INSERT INTO "job" VALUES('held','de5dd0fc0256502f',7,0,0,1.79877737992313146591e+09,1.79877737992313146591e+09,0.0,NULL,NULL,NULL,'{}',7,NULL,'');
INSERT INTO "job" VALUES('long','c343c7f904ec482f',8,0,0,1.79877737992313146591e+09,1.79877737992313146591e+09,0.0,NULL,NULL,NULL,'{}',8,NULL,'');
CREATE TABLE journal (
	id INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	name VARCHAR NOT NULL, 
	run_id INTEGER, 
	state VARCHAR(16), 
	reason VARCHAR NOT NULL, 
	shown BOOLEAN NOT NULL, 
	stale BOOLEAN DEFAULT '0' NOT NULL, 
	bypassed BOOLEAN DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "journal" VALUES(1,1.79877737992313146591e+09,'etl',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(2,1.79877737992313146591e+09,'etl/fetch',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(3,1.79877737992313146591e+09,'etl/load',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(4,1.79877737992313146591e+09,'etl/report',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(5,1.79877737992313146591e+09,'billing',NULL,'IDLE','runs after etl',1,0,0);
INSERT INTO "journal" VALUES(6,1.79877737992313146591e+09,'billing/invoice',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(7,1.79877737992313146591e+09,'feed',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(8,1.79877737992313146591e+09,'feed/fetch',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(9,1.79877737992313146591e+09,'report',NULL,'IDLE','runs after feed',1,0,0);
INSERT INTO "journal" VALUES(10,1.79877737992313146591e+09,'report/send',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(11,1.79877737992313146591e+09,'drop',NULL,'IDLE','watches for *.csv',1,0,0);
INSERT INTO "journal" VALUES(12,1.79877737992313146591e+09,'tick',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(13,1.79877737992313146591e+09,'far',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(14,1.79877737992313146591e+09,'held',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(15,1.79877737992313146591e+09,'long',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(16,1.79877738001277923584e+09,'tick',1,'ACTIVE','triggered',0,0,0);
INSERT INTO "journal" VALUES(17,1.79877738001277923584e+09,'tick',1,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(18,1.79877738005798149109e+09,'etl/fetch',3,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(19,1.79877738005798149109e+09,'etl/load',4,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(20,1.79877738005798149109e+09,'etl/report',5,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(21,1.79877738005798149109e+09,'etl',2,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(22,1.79877738005798149109e+09,'etl',2,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(23,1.79877738005798149109e+09,'etl/load',4,'ACTIVE','waits for fetch',1,0,0);
INSERT INTO "journal" VALUES(24,1.79877738005798149109e+09,'etl/report',5,'ACTIVE','waits for load',1,0,0);
INSERT INTO "journal" VALUES(25,1.79877738005798149109e+09,'etl/fetch',3,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(26,1.79877738005798149109e+09,'etl',2,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(27,1.79877738006316947937e+09,'far',6,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(28,1.79877738006316947937e+09,'far',6,'TRIGGER','waits for a worker on elsewhere',1,0,0);
INSERT INTO "journal" VALUES(29,1.79877738006415891647e+09,'held',7,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(30,1.79877738006415891647e+09,'held',7,'ACTIVE','held by ops: maintenance',1,0,0);
INSERT INTO "journal" VALUES(31,1.79877738006485962868e+09,'long',8,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(32,1.79877738006485962868e+09,'long',8,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(33,1.79877738006944298744e+09,'tick',1,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(34,1.79877738006944298744e+09,'tick',1,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(35,1.79877738006944298744e+09,'tick',1,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(36,1.79877738007790875435e+09,'etl/fetch',3,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(37,1.79877738007790875435e+09,'etl/fetch',3,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(38,1.79877738007790875435e+09,'etl/fetch',3,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(39,1.79877738007790875435e+09,'etl/load',4,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(40,1.79877738009025526047e+09,'etl/load',4,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(41,1.79877738009025526047e+09,'etl/load',4,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(42,1.79877738009025526047e+09,'etl/load',4,'RESTARTING','exit 1, attempt 1 of 2',1,0,0);
INSERT INTO "journal" VALUES(43,1.79877738009025526047e+09,'etl/load',4,'TRIGGER','attempt 2 of 2',1,0,0);
INSERT INTO "journal" VALUES(44,1.79877738010672163963e+09,'far',6,'STARTED','',1,0,0);
INSERT INTO "journal" VALUES(45,1.79877738010782384872e+09,'etl/load',4,'STARTED','attempt 2 of 2',0,0,0);
INSERT INTO "journal" VALUES(46,1.79877738010782384872e+09,'etl/load',4,'RUNNING','attempt 2 of 2',0,0,0);
INSERT INTO "journal" VALUES(47,1.79877738010782384872e+09,'etl/load',4,'FAILED','exit 1, attempt 2 of 2',1,0,0);
INSERT INTO "journal" VALUES(48,1.79877738010782384872e+09,'etl/report',5,'BLOCKED','needs load',1,0,0);
INSERT INTO "journal" VALUES(49,1.79877738010782384872e+09,'etl',2,'FAILED','load failed',1,0,0);
INSERT INTO "journal" VALUES(50,1.79877738012884259224e+09,'far',6,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(51,1.79877738012884259224e+09,'far',6,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(52,1.798777380148884058e+09,'long',8,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(53,1.798777380148884058e+09,'long',8,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(54,1.79877738036997723579e+09,'drop',9,'ACTIVE','opened by the file /srv/ops/rates.csv',0,0,0);
INSERT INTO "journal" VALUES(55,1.79877738036997723579e+09,'drop',9,'ACTIVE','looks whether its file is still there',1,0,0);
INSERT INTO "journal" VALUES(56,1.79877738042400193214e+09,'drop',9,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(57,1.7987773804375333786e+09,'drop',9,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(58,1.7987773804375333786e+09,'drop',9,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(59,1.7987773804375333786e+09,'drop',9,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(60,1.79877738057561445236e+09,'feed/fetch',11,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(61,1.79877738057561445236e+09,'feed',10,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(62,1.79877738057561445236e+09,'feed',10,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(63,1.79877738057561445236e+09,'feed/fetch',11,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(64,1.79877738057561445236e+09,'feed',10,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(65,1.79877738061427807808e+09,'feed/fetch',11,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(66,1.79877738061427807808e+09,'feed/fetch',11,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(67,1.79877738061427807808e+09,'feed/fetch',11,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(68,1.79877738061427807808e+09,'feed',10,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(69,1.79877738061427807808e+09,'report/send',13,'ACTIVE','opened by feed',0,0,0);
INSERT INTO "journal" VALUES(70,1.79877738061427807808e+09,'report',12,'ACTIVE','opened by feed',0,0,0);
INSERT INTO "journal" VALUES(71,1.79877738061427807808e+09,'report',12,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(72,1.79877738061427807808e+09,'report/send',13,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(73,1.79877738061427807808e+09,'report',12,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(74,1.79877738064982914925e+09,'report/send',13,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(75,1.79877738064982914925e+09,'report/send',13,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(76,1.79877738064982914925e+09,'report/send',13,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(77,1.79877738064982914925e+09,'report',12,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(78,1.79877738072072386742e+09,'feed',10,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(79,1.79877738072072386742e+09,'feed/fetch',11,'SKIPPED','marked SKIPPED by ops',1,0,0);
INSERT INTO "journal" VALUES(80,1.79877738072072386742e+09,'feed',10,'SKIPPED','every member was skipped',1,0,0);
INSERT INTO "journal" VALUES(81,1.79877738072072386742e+09,'report',12,'SUCCESS','',1,1,0);
INSERT INTO "journal" VALUES(82,1.79877738072072386742e+09,'report/send',13,'SUCCESS','',1,1,0);
CREATE TABLE known_file (
	job VARCHAR NOT NULL, 
	name BLOB NOT NULL, 
	size BIGINT NOT NULL, 
	modified BIGINT NOT NULL, 
	changed BIGINT NOT NULL, 
	run_id INTEGER, 
	gone_at DOUBLE, 
	PRIMARY KEY (job, name)
);
INSERT INTO "known_file" VALUES('drop',X'72617465732E637376',0,1798777380286451875,1798777380286451875,9,NULL);
CREATE TABLE link (
	run_id INTEGER NOT NULL, 
	upstream VARCHAR NOT NULL, 
	work INTEGER, 
	awaited BOOLEAN NOT NULL, 
	link JSON, 
	PRIMARY KEY (run_id, upstream)
);
INSERT INTO "link" VALUES(12,'feed',10,0,'{"is": "Link", "state": {"is": "State", "value": "SUCCESS"}, "run_id": 10, "due_at": 1798777380.5756145, "run_date": {"is": "date", "value": "2027-01-01"}, "work": 10, "pinned": 10}');
CREATE TABLE occurrence (
	problem_id INTEGER NOT NULL, 
	id INTEGER NOT NULL, 
	occurrence JSON, 
	PRIMARY KEY (problem_id, id)
);
INSERT INTO "occurrence" VALUES(1,4,'{"is": "Occurrence", "id": 4, "cause": {"is": "Exited", "code": 1, "tries": {"is": "Tries", "number": 2, "allowed": 2}}, "run_id": 2, "member": "load", "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T04:23:00.057981+00:00"}, "due_at": 1798777380.0579815, "work": 2, "is_for_a_trigger": false}');
INSERT INTO "occurrence" VALUES(2,12,'{"is": "Occurrence", "id": 12, "cause": {"is": "Stale", "name": "feed/fetch", "run_id": 10, "by": {"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}}, "run_id": 12, "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T04:23:00.575614+00:00"}, "due_at": 1798777380.5756145, "work": 12}');
CREATE TABLE problem (
	id INTEGER NOT NULL, 
	kind VARCHAR(16) NOT NULL, 
	name VARCHAR NOT NULL, 
	job VARCHAR, 
	since DOUBLE NOT NULL, 
	last_at DOUBLE NOT NULL, 
	latest JSON, 
	older INTEGER NOT NULL, 
	ended_at DOUBLE, 
	acknowledged JSON, 
	goes_on BOOLEAN NOT NULL, 
	alerts BOOLEAN NOT NULL, 
	messages INTEGER NOT NULL, 
	told_at DOUBLE, 
	pause DOUBLE NOT NULL, 
	run_id INTEGER, 
	count INTEGER NOT NULL, 
	summary VARCHAR NOT NULL, 
	revision INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "problem" VALUES(1,'FAILED','etl/load','etl',1.79877738010782384872e+09,1.79877738010782384872e+09,'{"is": "Occurrence", "id": 4, "cause": {"is": "Exited", "code": 1, "tries": {"is": "Tries", "number": 2, "allowed": 2}}, "run_id": 2, "member": "load", "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T04:23:00.057981+00:00"}, "due_at": 1798777380.0579815, "work": 2, "is_for_a_trigger": false}',0,NULL,NULL,0,1,1,1.79877738010782384872e+09,3600.0,4,1,'exit 1, attempt 2 of 2, in the run of 2027-01-01 04:23',10);
INSERT INTO "problem" VALUES(2,'STALE','report','report',1.79877738072072386742e+09,1.79877738072072386742e+09,'{"is": "Occurrence", "id": 12, "cause": {"is": "Stale", "name": "feed/fetch", "run_id": 10, "by": {"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}}, "run_id": 12, "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T04:23:00.575614+00:00"}, "due_at": 1798777380.5756145, "work": 12}',0,NULL,NULL,0,0,0,NULL,0.0,12,1,'it ran on a result of feed/fetch that was replaced (marked SKIPPED by ops), in the run of 2027-01-01 04:23',18);
CREATE TABLE run (
	id INTEGER NOT NULL, 
	work INTEGER NOT NULL, 
	job VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	version VARCHAR NOT NULL, 
	origin VARCHAR(16) NOT NULL, 
	trigger_at DOUBLE, 
	scheduled_at DOUBLE NOT NULL, 
	due_at DOUBLE NOT NULL, 
	run_date DATE NOT NULL, 
	opened_at DOUBLE NOT NULL, 
	stage VARCHAR(16) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	reason VARCHAR NOT NULL, 
	cause JSON, 
	wait JSON, 
	file JSON, 
	count INTEGER NOT NULL, 
	opener VARCHAR, 
	root_id INTEGER, 
	delivery_id INTEGER, 
	caller JSON, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	inputs JSON NOT NULL, 
	outranks_triggers BOOLEAN NOT NULL, 
	opens_followers BOOLEAN NOT NULL, 
	place VARCHAR, 
	holds_pool BOOLEAN NOT NULL, 
	is_touched BOOLEAN NOT NULL, 
	permits JSON, 
	asked_by JSON NOT NULL, 
	batch JSON, 
	batch_at DOUBLE, 
	running_since DOUBLE, 
	warnings JSON, 
	forced BOOLEAN NOT NULL, 
	terminated JSON, 
	rerun_when_done JSON, 
	note VARCHAR, 
	followed_by JSON NOT NULL, 
	params JSON NOT NULL, 
	has_custom_params BOOLEAN NOT NULL, 
	closed_for DOUBLE DEFAULT '0' NOT NULL, 
	waited DOUBLE DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT one_run_for_each_trigger UNIQUE (job, trigger_at)
);
INSERT INTO "run" VALUES(1,1,'tick','task','c324212f4d636cfd','TRIGGER',1798777380.0,1798777380.0,1798777380.0,'2027-01-01',1.79877738001277923584e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877738001277923584e+09,1.79877738006944298744e+09,'[]',0,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(2,2,'etl','group','d1fce85cbbd3544b','FORCED',NULL,1.79877738005798149109e+09,1.79877738005798149109e+09,'2027-01-01',1.79877738005798149109e+09,'ENDED','FAILED','load failed','{"is": "MembersFailed", "findings": [{"is": "Finding", "name": "load", "state": {"is": "State", "value": "FAILED"}}], "total": 1}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877738005798149109e+09,1.79877738010782384872e+09,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,'note by ops: Zoë''s on it','[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(6,6,'far','task','c4f5b553a064a976','FORCED',NULL,1.79877738006316947937e+09,1.79877738006316947937e+09,'2027-01-01',1.79877738006316947937e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877738006316947937e+09,1.79877738012884259224e+09,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(7,7,'held','task','de5dd0fc0256502f','FORCED',NULL,1.79877738006415891647e+09,1.79877738006415891647e+09,'2027-01-01',1.79877738006415891647e+09,'READY','ACTIVE','',NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(8,8,'long','task','c343c7f904ec482f','FORCED',NULL,1.79877738006485962868e+09,1.79877738006485962868e+09,'2027-01-01',1.79877738006485962868e+09,'RUNNING','RUNNING','',NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877738006485962868e+09,NULL,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(9,9,'drop','task','342079c64699474c','FILE',NULL,1.79877738036997723579e+09,1.79877738036997723579e+09,'2027-01-01',1.79877738036997723579e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,'{"is": "RunFile", "path": "/srv/ops/rates.csv", "version": [0, 1798777380286451875]}',1,NULL,NULL,NULL,NULL,1.79877738042400193214e+09,1.7987773804375333786e+09,'[]',0,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(10,10,'feed','group','1040ef10d285f970','FORCED',NULL,1.79877738057561445236e+09,1.79877738057561445236e+09,'2027-01-01',1.79877738057561445236e+09,'ENDED','SKIPPED','every member was skipped','{"is": "Simple", "value": "ALL_SKIPPED"}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877738057561445236e+09,1.79877738072072386742e+09,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'["report"]','{}',0,1.06445789337158203125e-01,1.06445789337158203125e-01);
INSERT INTO "run" VALUES(12,12,'report','group','5084676934452f6c','UPSTREAM',NULL,1.79877738057561445236e+09,1.79877738057561445236e+09,'2027-01-01',1.79877738061427807808e+09,'ENDED','SUCCESS','',NULL,NULL,NULL,1,'feed',10,NULL,NULL,1.79877738061427807808e+09,1.79877738064982914925e+09,'[["JOB", "feed", 10, 1, "SUCCESS", false]]',1,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
CREATE TABLE scheduler (
	id INTEGER NOT NULL, 
	started_at DOUBLE NOT NULL, 
	stopped_at DOUBLE, 
	identity VARCHAR NOT NULL, 
	debug BOOLEAN NOT NULL, 
	layout INTEGER NOT NULL, 
	settings JSON, 
	calendars JSON, 
	pruned_at DOUBLE NOT NULL, 
	believed_time DOUBLE NOT NULL, 
	pruned_before DOUBLE NOT NULL, 
	ids_used INTEGER NOT NULL, 
	restored_at DOUBLE, 
	moved BOOLEAN DEFAULT '0' NOT NULL, 
	place VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "scheduler" VALUES(1,1.79877737990327787399e+09,NULL,'d35e99a1f94a4a469b35fc30b6805361',0,2,'{"timezone": "UTC", "day_starts": "00:00:00", "weekend": null, "calendars": {}, "definitions": [], "grace": 300.0, "kill_grace": 10.0, "keep": 7776000.0, "keep_audit": null, "max_parallel": 64, "pools": {}, "pass_env": [], "not_secret": [], "env": {}, "defaults": {}, "local_hosts": [], "hosts": {}, "embed": true, "share_with": null, "operators": [], "roles": {}, "state_dir": null, "store": null, "shared_folders": false, "api": null, "broker": "**********", "notifiers": {"hook": "**********"}, "alert": null, "remind_every": 3600.0, "heartbeat": null, "heartbeat_every": 60.0, "zone_found": null}','{}',1.79877737999585103989e+09,1.79877737992313146591e+09,0.0,0,NULL,0,NULL);
CREATE TABLE task_run (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	full_name VARCHAR NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	reason VARCHAR NOT NULL, 
	attempt_key VARCHAR, 
	failures INTEGER NOT NULL, 
	has_waited BOOLEAN NOT NULL, 
	kind VARCHAR, 
	line_keys JSON NOT NULL, 
	item_list JSON NOT NULL, 
	version INTEGER NOT NULL, 
	last_result VARCHAR(16), 
	is_repeat BOOLEAN NOT NULL, 
	call JSON, 
	ready_at DOUBLE, 
	ran_at DOUBLE, 
	cause JSON, 
	wait JSON, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	ignored BOOLEAN NOT NULL, 
	forced BOOLEAN NOT NULL, 
	frozen JSON, 
	bypassed JSON, 
	approved JSON, 
	stopping JSON, 
	note VARCHAR, 
	warnings JSON, 
	inputs JSON NOT NULL, 
	stale JSON, 
	repaired JSON, 
	waited DOUBLE DEFAULT '0' NOT NULL, 
	"values" JSON NOT NULL, 
	unmasked JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "task_run" VALUES(1,1,'tick','SUCCESS','','2027-01-01/1.1.1a2cf7c9cac',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877738001277923584e+09,1.79877738001277923584e+09,'{"is": "Exited", "code": 0}',NULL,1.79877738005282330513e+09,1.79877738005532240868e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(3,2,'etl/fetch','SUCCESS','','2027-01-01/3.1.1a2cf7c9cd9',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877738005798149109e+09,1.79877738005798149109e+09,'{"is": "Exited", "code": 0}',NULL,1.79877738007227015495e+09,1.79877738007599401474e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{"rows": "7"}',NULL);
INSERT INTO "task_run" VALUES(4,2,'etl/load','FAILED','exit 1, attempt 2 of 2','2027-01-01/4.2.1a2cf7c9cfa',1,1,NULL,'[]','[]',1,'FAILED',0,NULL,1.79877738007790875435e+09,1.79877738009025526047e+09,'{"is": "Exited", "code": 1, "tries": {"is": "Tries", "number": 2, "allowed": 2}}',NULL,1.79877738008332657814e+09,1.79877738010331201553e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[["MEMBER", "etl/fetch", 2, 1, "SUCCESS", false]]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(5,2,'etl/report','BLOCKED','needs load',NULL,0,0,NULL,'[]','[]',0,NULL,0,NULL,NULL,NULL,'{"is": "Blocked", "needs": {"is": "Some", "names": ["load"], "total": 1}}','{"is": "ForDependency"}',NULL,1.79877738010782384872e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(6,6,'far','SUCCESS','','2027-01-01/6.1.1a2cf7c9cdf',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877738006316947937e+09,1.79877738006316947937e+09,'{"is": "Exited", "code": 0}',NULL,1.79877738012572908401e+09,1.79877738012817311287e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(7,7,'held','ACTIVE','held by ops: maintenance',NULL,0,0,NULL,'[]','[]',0,NULL,0,NULL,1.79877738006415891647e+09,NULL,NULL,'{"is": "ForHold", "since": 1798777380.064159, "reason": "held by ops: maintenance"}',NULL,NULL,0,1,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(8,8,'long','RUNNING','','2027-01-01/8.1.1a2cf7c9ce0',0,1,NULL,'[]','[]',0,NULL,0,NULL,1.79877738006485962868e+09,NULL,'{"is": "InProgress"}',NULL,1.79877738007717370987e+09,NULL,0,1,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(9,9,'drop','SUCCESS','','2027-01-01/9.1.1a2cf7c9e48',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877738036997723579e+09,1.79877738042400193214e+09,'{"is": "Exited", "code": 0}',NULL,1.79877738042738962173e+09,1.79877738042987036705e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(11,10,'feed/fetch','SKIPPED','marked SKIPPED by ops','2027-01-01/11.1.1a2cf7c9edf',0,1,NULL,'[]','[]',2,'SKIPPED',0,NULL,1.79877738057561445236e+09,1.79877738057561445236e+09,'{"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}',NULL,1.7987773806032128334e+09,1.79877738072072386742e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,1.1299991607666015625e-01,'{}',NULL);
INSERT INTO "task_run" VALUES(13,12,'report/send','SUCCESS','','2027-01-01/13.1.1a2cf7c9f06',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877738061427807808e+09,1.79877738061427807808e+09,'{"is": "Exited", "code": 0}',NULL,1798777380.63901,1.79877738064346194267e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[["JOB", "feed", 10, 1, "SUCCESS", false]]','{"is": "Stale", "name": "feed/fetch", "run_id": 10, "by": {"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}}',NULL,0.0,'{}',NULL);
CREATE TABLE worker (
	id VARCHAR NOT NULL, 
	host VARCHAR NOT NULL, 
	queues JSON NOT NULL, 
	running INTEGER NOT NULL, 
	load DOUBLE NOT NULL, 
	last_seen DOUBLE NOT NULL, 
	reachable BOOLEAN NOT NULL, 
	ssh VARCHAR, 
	error VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "worker" VALUES('batch-be1816ccc592','batch','["elsewhere"]',0,1.56,1.79877738010487627983e+09,1,NULL,NULL);
CREATE INDEX run_by_job ON run (job);
CREATE INDEX run_by_batch ON run (batch_at) WHERE batch_at IS NOT NULL;
CREATE INDEX run_by_due ON run (job, due_at, work);
CREATE INDEX run_by_date_and_due ON run (job, run_date, due_at, work);
CREATE INDEX run_bad ON run (state) WHERE state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED');
CREATE INDEX run_by_version ON run (version);
CREATE INDEX run_by_date ON run (job, run_date);
CREATE INDEX run_by_stage ON run (stage);
CREATE INDEX link_awaited ON link (run_id) WHERE awaited;
CREATE INDEX ix_link_work ON link (work);
CREATE INDEX task_run_stale ON task_run (run_id) WHERE stale IS NOT NULL;
CREATE INDEX task_run_bad ON task_run (state) WHERE state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED');
CREATE INDEX ix_task_run_full_name ON task_run (full_name);
CREATE INDEX task_run_live ON task_run (id) WHERE state IN ('TRIGGER', 'STARTED', 'RUNNING');
CREATE INDEX task_run_repaired ON task_run (run_id) WHERE repaired IS NOT NULL;
CREATE INDEX task_run_bypassed ON task_run (run_id) WHERE bypassed IS NOT NULL;
CREATE INDEX task_run_by_run ON task_run (run_id, full_name);
CREATE INDEX ix_problem_goes_on ON problem (goes_on);
CREATE INDEX ix_problem_ended_at ON problem (ended_at);
CREATE INDEX ix_problem_revision ON problem (revision);
CREATE INDEX ix_grid_row_job ON grid_row (job);
CREATE INDEX ix_grid_row_revision ON grid_row (revision);
CREATE INDEX grid_row_in_order ON grid_row (place, job, member_place, item_place);
CREATE INDEX ix_journal_name ON journal (name);
CREATE INDEX ix_event_key ON event ("key");
CREATE INDEX ix_delivery_due_at ON delivery (due_at);
COMMIT;
