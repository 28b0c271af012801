BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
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
	cpu_seconds DOUBLE, 
	peak_memory_bytes BIGINT, 
	PRIMARY KEY ("key"), 
	CONSTRAINT one_attempt_for_each_number UNIQUE (task_run_id, number)
);
INSERT INTO "attempt" VALUES('2027-01-01/2.1.1a2cfe0ea01',2,1,'echo rows=7 >> $EASYTASK_OUTPUT','another-boot',1.7987839534097507e+09,'batch',NULL,NULL,NULL,NULL,28282,1.79878395342958378792e+09,1.79878395343192887306e+09,'EXITED',0,'','{}','{"rows": "7"}',0.001,11689984);
INSERT INTO "attempt" VALUES('2027-01-01/5.1.1a2cfe0ea06',5,1,'true','another-boot',1.79878395341479349136e+09,'elsewhere','elsewhere',NULL,'batch-fba0dc29c0be',NULL,28342,1.79878395439455485344e+09,1.79878395439623379707e+09,'EXITED',0,'','{}','{}',0.001,11558912);
INSERT INTO "attempt" VALUES('2027-01-01/7.1.1a2cfe0ea08',7,1,'echo $$ >> long.ran; until [ -e long.gate ]; do sleep 0.02; done','another-boot',1.79878395341650319099e+09,'batch',NULL,NULL,NULL,NULL,28283,1.79878395343213963509e+09,NULL,NULL,NULL,'','{}','{}',NULL,NULL);
INSERT INTO "attempt" VALUES('2027-01-01/3.1.1a2cfe0ea1a',3,1,'test -e mended','another-boot',1.79878395343452501297e+09,'batch',NULL,NULL,NULL,NULL,28287,1.79878395344315099716e+09,1.79878395344466972351e+09,'EXITED',1,'','{}','{}',0.001,12169216);
INSERT INTO "attempt" VALUES('2027-01-01/3.2.1a2cfe0ea24',3,2,'test -e mended','another-boot',1.79878395344498729706e+09,'batch',NULL,NULL,NULL,NULL,28288,1.79878395344718122482e+09,1.7987839534486374855e+09,'EXITED',1,'','{}','{}',0.001,12169216);
INSERT INTO "attempt" VALUES('2027-01-01/8.1.1a2cfe0ec50',8,1,'true','another-boot',1.79878395400077533722e+09,'batch',NULL,NULL,NULL,NULL,28320,1.79878395400362920761e+09,1.79878395400509357452e+09,'EXITED',0,'','{}','{}',0.001,12169216);
INSERT INTO "attempt" VALUES('2027-01-01/9.1.1a2cfe0eef9',9,1,'true','another-boot',1.79878395468180155754e+09,'batch',NULL,NULL,NULL,NULL,28362,1.79878395468391704559e+09,1.79878395468525481224e+09,'EXITED',0,'','{}','{}',0.001,12181504);
INSERT INTO "attempt" VALUES('2027-01-01/11.1.1a2cfe0ef28',11,1,'true','another-boot',1798783954.72894,'batch',NULL,NULL,NULL,NULL,28365,1.79878395473262071609e+09,1.79878395473439908028e+09,'EXITED',0,'','{}','{}',0.001,12181504);
INSERT INTO "attempt" VALUES('2027-01-01/13.1.1a2cfe0ef2e',13,1,'true','another-boot',1.79878395473481941223e+09,'batch',NULL,NULL,NULL,NULL,28366,1.79878395473878026009e+09,1.79878395474020600319e+09,'EXITED',0,'','{}','{}',0.001,12181504);
CREATE TABLE definition (
	version VARCHAR NOT NULL, 
	job VARCHAR NOT NULL, 
	document JSON NOT NULL, 
	sources JSON NOT NULL, 
	loaded_at DOUBLE NOT NULL, 
	PRIMARY KEY (version)
);
INSERT INTO "definition" VALUES('d1fce85cbbd3544b','etl','{"name": "etl", "cron": "0 3 29 2 *", "tasks": [{"name": "fetch", "cmd": "echo rows=7 >> $EASYTASK_OUTPUT"}, {"name": "load", "cmd": "test -e mended", "dependency": "V:fetch.rows > 0", "retry_attempts": 1, "alert": "hook"}, {"name": "report", "cmd": "true", "dependency": "S:load"}]}','{"etl/fetch": ["jobs/jobs.json", 6], "etl/load": ["jobs/jobs.json", 10], "etl/report": ["jobs/jobs.json", 17], "etl": ["jobs/jobs.json", 2]}',1.79878395337024283409e+09);
INSERT INTO "definition" VALUES('22206c0fdf81f744','billing','{"name": "billing", "dependency": "S:etl", "tasks": [{"name": "invoice", "cmd": "echo $$ >> invoice.ran"}]}','{"billing/invoice": ["jobs/jobs.json", 28], "billing": ["jobs/jobs.json", 24]}',1.79878395337024283409e+09);
INSERT INTO "definition" VALUES('1040ef10d285f970','feed','{"name": "feed", "tasks": [{"name": "fetch", "cmd": "true"}]}','{"feed/fetch": ["jobs/jobs.json", 37], "feed": ["jobs/jobs.json", 34]}',1.79878395337024283409e+09);
INSERT INTO "definition" VALUES('5084676934452f6c','report','{"name": "report", "dependency": "S:feed", "tasks": [{"name": "send", "cmd": "true"}]}','{"report/send": ["jobs/jobs.json", 47], "report": ["jobs/jobs.json", 43]}',1.79878395337024283409e+09);
INSERT INTO "definition" VALUES('342079c64699474c','drop','{"cmd": "true", "name": "drop", "on_file": {"file": "*.csv", "stable_for": 0}}','{"drop": ["jobs/jobs.json", 53]}',1.79878395337024283409e+09);
INSERT INTO "definition" VALUES('c324212f4d636cfd','tick','{"cmd": "true", "name": "tick", "every": "1s"}','{"tick": ["jobs/jobs.json", 61]}',1.79878395337024283409e+09);
INSERT INTO "definition" VALUES('c4f5b553a064a976','far','{"cmd": "true", "name": "far", "run_on_host": "elsewhere"}','{"far": ["jobs/jobs.json", 66]}',1.79878395337024283409e+09);
INSERT INTO "definition" VALUES('de5dd0fc0256502f','held','{"cmd": "echo $$ >> held.ran", "name": "held"}','{"held": ["jobs/jobs.json", 71]}',1.79878395337024283409e+09);
INSERT INTO "definition" VALUES('c343c7f904ec482f','long','{"cmd": "echo $$ >> long.ran; until [ -e long.gate ]; do sleep 0.02; done", "name": "long"}','{"long": ["jobs/jobs.json", 75]}',1.79878395337024283409e+09);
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
INSERT INTO "delivery" VALUES(1,1.7987839534838180542e+09,'etl/load',3,'FAILED','hook','{}','etl/load FAILED','etl/load is FAILED in the run of 2027-01-01: exit 1, attempt 2 of 2.

On batch: easytask -C /srv/ops why etl/load --run 1
To stop reminders, on batch: easytask -C /srv/ops ack 1',1,NULL,NULL,1.79878395367668604851e+09,'[]',0);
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
INSERT INTO "event" VALUES(1,'START',NULL,'ops','scheduler',1.79878395335302901268e+09,1,'started as a service, as process 28272',NULL,NULL,'{}',NULL,NULL,'[]',0,'["etl/", "billing/", "feed/", "report/", "drop/", "tick/", "far/", "held/", "long/"]');
INSERT INTO "event" VALUES(2,'HOLD','held','ops','cli',1.79878395340364193916e+09,1,'held is held; what is running goes on','maintenance',NULL,'{}','1b7d0df45a745088630862e3','61a861af1e2be52058cabd2a122653c35ceb3ce5b52c3d8d131e61cd4154a803','[]',0,'[]');
INSERT INTO "event" VALUES(3,'FORCE_RUN_TASK','etl','ops','cli',1.79878395341469359398e+09,1,'started a new run of 2027-01-01 06:12:33',NULL,1,'{}','5295dd67d6184b299f94c6a3','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'["etl/fetch", "etl/load", "etl/report"]');
INSERT INTO "event" VALUES(4,'FORCE_RUN_TASK','far','ops','cli',1.79878395341573858261e+09,1,'started a new run of 2027-01-01 06:12:33',NULL,5,'{}','5295dd67d6184b299f94c6a3','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'[]');
INSERT INTO "event" VALUES(5,'FORCE_RUN_TASK','held','ops','cli',1.79878395341647171974e+09,1,'started a new run of 2027-01-01 06:12:33; it waits for a release, as it is held by ops: maintenance',NULL,6,'{}','5295dd67d6184b299f94c6a3','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'[]');
INSERT INTO "event" VALUES(6,'FORCE_RUN_TASK','long','ops','cli',1.7987839534171974659e+09,1,'started a new run of 2027-01-01 06:12:33',NULL,7,'{}','5295dd67d6184b299f94c6a3','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'[]');
INSERT INTO "event" VALUES(7,'FORCE_RUN_TASK','feed','ops','cli',1798783954.73053,1,'started a new run of 2027-01-01 06:12:34',NULL,10,'{}','04dd1d1c92823ca374f2be59','8dc91977901c2556d83f375b634598ce417fbc9385b7cf10595cb3eb105bd547','[]',0,'["feed/fetch"]');
INSERT INTO "event" VALUES(8,'MODIFY_TASK_STATUS','feed/fetch','ops','cli',1.79878395479568171501e+09,1,'marked SKIPPED in the run of 2027-01-01 06:12:34',NULL,10,'{"status": "SKIPPED"}','d8fb7bc9bd3a56fb7f18d1ad','49914ad29ad17eaebbaf896a15e7411bea6931be03f4cbfb1d89c530ef73dc24','[]',0,'["feed", "report", "report/send"]');
INSERT INTO "event" VALUES(9,'BYPASS_TASK','far','ops','cli',1.79878395479939413071e+09,1,'bypassed in every run until that is undone; its next run is the next that is forced',NULL,NULL,'{"always": true}','69d167304a57a86e2080e9fc','086d5efebee5ab44ee87ae0fae90f99b3c21cf9442781bfeb08d5b64808f3d40','[]',0,'[]');
INSERT INTO "event" VALUES(10,'DISABLE_TASK','tick','ops','cli',1.79878395480205774307e+09,1,'disabled until it is enabled',NULL,NULL,'{}','0435f605986e0c760b4cdd5c','fe89ebd6432f243594b4e5b6445e4080b3fe51e3bdd64dc2c9c4b1c895762520','[]',0,'[]');
INSERT INTO "event" VALUES(11,'NOTE','etl','ops','cli',1.79878395480430722237e+09,1,'noted on the run of 2027-01-01 06:12:33','Zoë''s on it',1,'{}','4cf3431b7c384b519524a630','feee87470c115df2a2bc9b9793d039f1c67a1a1a113493f8a5bab5b67e532c11','[]',0,'[]');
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
INSERT INTO "grid_row" VALUES('etl','etl','group',0,0,0,NULL,'FAILED','load failed','["note by ops: Zo\u00eb''s on it"]',1,'2027-01-01',1.7987839534097507e+09,1.79878395344901061058e+09,0,NULL,NULL,3,3,1835406000.0,0,0,0,0,NULL,NULL,NULL,NULL,'["F", [1], []]','[]','[]',0.0,26);
INSERT INTO "grid_row" VALUES('etl/fetch','etl','task',0,1,0,NULL,'SUCCESS','','[]',2,'2027-01-01',1.79878395342958378792e+09,1.79878395343192887306e+09,1,'2027-01-01/2.1.1a2cfe0ea01',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["S", [2], [0.002]]','[]','[]',0.0,7);
INSERT INTO "grid_row" VALUES('etl/load','etl','task',0,2,0,NULL,'FAILED','exit 1, attempt 2 of 2','[]',3,'2027-01-01',1.79878395344315099716e+09,1.7987839534486374855e+09,2,'2027-01-01/3.2.1a2cfe0ea24',1,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["F", [3], []]','[]','[]',0.0,9);
INSERT INTO "grid_row" VALUES('etl/report','etl','task',0,3,0,NULL,'BLOCKED','needs load','[]',4,'2027-01-01',NULL,1.79878395344901061058e+09,0,NULL,NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["B", [4], []]','[]','[]',0.0,9);
INSERT INTO "grid_row" VALUES('billing','billing','group',1,0,0,NULL,'IDLE','runs after etl','[]',NULL,NULL,NULL,NULL,0,NULL,NULL,0,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,2);
INSERT INTO "grid_row" VALUES('billing/invoice','billing','task',1,1,0,NULL,'IDLE','','[]',NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,2);
INSERT INTO "grid_row" VALUES('feed','feed','group',2,0,0,NULL,'SKIPPED','every member was skipped','[]',10,'2027-01-01',1798783954.72894,1.798783954794713974e+09,0,NULL,NULL,1,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["K", [10], [0.006]]','[]','[]',5.9894561767578125e-02,23);
INSERT INTO "grid_row" VALUES('feed/fetch','feed','task',2,1,0,NULL,'SKIPPED','marked SKIPPED by ops','[]',11,'2027-01-01',1.79878395473262071609e+09,1.798783954794713974e+09,1,'2027-01-01/11.1.1a2cfe0ef28',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["K", [11], [0.002]]','[]','[]',6.03148937225341796875e-02,23);
INSERT INTO "grid_row" VALUES('report','report','group',3,0,0,NULL,'SUCCESS','','["stale: it ran on a result of feed/fetch that was replaced (marked SKIPPED by ops)"]',12,'2027-01-01',1.79878395473481941223e+09,1.79878395474060750008e+09,0,NULL,NULL,1,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["!", [12], [0.006]]','[{"is": "Sign", "value": "STALE"}]','[]',0.0,23);
INSERT INTO "grid_row" VALUES('report/send','report','task',3,1,0,NULL,'SUCCESS','','["stale: it ran on a result of feed/fetch that was replaced (marked SKIPPED by ops)"]',13,'2027-01-01',1.79878395473878026009e+09,1.79878395474020600319e+09,1,'2027-01-01/13.1.1a2cfe0ef2e',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["!", [13], [0.001]]','[{"is": "Sign", "value": "STALE"}]','[]',0.0,23);
INSERT INTO "grid_row" VALUES('drop','drop','task',4,0,0,NULL,'SUCCESS','','["file rates.csv"]',9,'2027-01-01',1.79878395468391704559e+09,1.79878395468525481224e+09,1,'2027-01-01/9.1.1a2cfe0eef9',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["S", [9], [0.001]]','[]','[]',0.0,19);
INSERT INTO "grid_row" VALUES('tick','tick','task',5,0,0,NULL,'SUCCESS','','["disabled by ops"]',8,'2027-01-01',1.79878395400362920761e+09,1.79878395400509357452e+09,1,'2027-01-01/8.1.1a2cfe0ec50',0,0,0,NULL,0,1,0,0,NULL,NULL,NULL,NULL,'["S", [8], [0.001]]','[]','[]',0.0,25);
INSERT INTO "grid_row" VALUES('far','far','task',6,0,0,NULL,'SUCCESS','','["every run is bypassed by ops"]',5,'2027-01-01',1.79878395439455485344e+09,1.79878395439623379707e+09,1,'2027-01-01/5.1.1a2cfe0ea06',0,0,0,NULL,0,0,0,0,NULL,'elsewhere',NULL,NULL,'["S", [5], [0.002]]','[{"is": "Sign", "value": "WILL_BYPASS"}]','[]',0.0,24);
INSERT INTO "grid_row" VALUES('held','held','task',7,0,0,NULL,'ACTIVE','held by ops: maintenance','[]',6,'2027-01-01',NULL,NULL,0,NULL,NULL,0,0,NULL,0,0,1,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,5);
INSERT INTO "grid_row" VALUES('long','long','task',8,0,0,NULL,'RUNNING','','[]',7,'2027-01-01',1.79878395343213963509e+09,NULL,1,'2027-01-01/7.1.1a2cfe0ea08',NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,10);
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
INSERT INTO "job" VALUES('etl','d1fce85cbbd3544b',0,0,0,1.79878395334957146645e+09,1.79878395334957146645e+09,0.0,NULL,NULL,NULL,'{}',1,NULL,'');
INSERT INTO "job" VALUES('billing','22206c0fdf81f744',1,0,0,1.79878395334957146645e+09,1.79878395334957146645e+09,0.0,NULL,NULL,NULL,'{}',NULL,NULL,'etl');
INSERT INTO "job" VALUES('feed','1040ef10d285f970',2,0,0,1.79878395334957146645e+09,1.79878395334957146645e+09,0.0,NULL,NULL,NULL,'{}',10,NULL,'');
INSERT INTO "job" VALUES('report','5084676934452f6c',3,0,0,1.79878395334957146645e+09,1.79878395334957146645e+09,0.0,NULL,NULL,NULL,'{}',12,NULL,'feed');
INSERT INTO "job" VALUES('drop','342079c64699474c',4,0,0,1.79878395334957146645e+09,1.79878395467158150673e+09,0.0,NULL,NULL,NULL,'{}',9,'{"is": "Baseline", "at": 1798783953.3495715, "place": "0a5489e94a7a", "passed_over": 0, "scope": {"is": "Scope", "host": null, "base": "", "patterns": ["*.csv"], "workspace": "/srv/ops"}}','');
INSERT INTO "job" VALUES('tick','c324212f4d636cfd',5,0,0,1.79878395334957146645e+09,1798783954.0,0.0,NULL,NULL,NULL,'{"tick": {"frozen": {}, "unfrozen": null, "disabled": {"is": "ByOperator", "action": {"is": "Action", "value": "DISABLED"}, "actor": "ops"}, "enabled": false, "bypasses": []}}',8,NULL,'');
INSERT INTO "job" VALUES('far','c4f5b553a064a976',6,0,0,1.79878395334957146645e+09,1.79878395334957146645e+09,0.0,NULL,NULL,NULL,'{"far": {"frozen": {}, "unfrozen": null, "disabled": null, "enabled": false, "bypasses": [{"is": "Bypass", "by": {"is": "ByOperator", "action": {"is": "Action", "value": "BYPASSED"}, "actor": "ops"}, "always": true}]}}',5,NULL,'');
INSERT INTO "job" VALUES('held','de5dd0fc0256502f',7,0,0,1.79878395334957146645e+09,1.79878395334957146645e+09,0.0,NULL,NULL,NULL,'{}',6,NULL,'');
INSERT INTO "job" VALUES('long','c343c7f904ec482f',8,0,0,1.79878395334957146645e+09,1.79878395334957146645e+09,0.0,NULL,NULL,NULL,'{}',7,NULL,'');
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
INSERT INTO "journal" VALUES(1,1.79878395334957146645e+09,'etl',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(2,1.79878395334957146645e+09,'etl/fetch',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(3,1.79878395334957146645e+09,'etl/load',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(4,1.79878395334957146645e+09,'etl/report',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(5,1.79878395334957146645e+09,'billing',NULL,'IDLE','runs after etl',1,0,0);
INSERT INTO "journal" VALUES(6,1.79878395334957146645e+09,'billing/invoice',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(7,1.79878395334957146645e+09,'feed',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(8,1.79878395334957146645e+09,'feed/fetch',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(9,1.79878395334957146645e+09,'report',NULL,'IDLE','runs after feed',1,0,0);
INSERT INTO "journal" VALUES(10,1.79878395334957146645e+09,'report/send',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(11,1.79878395334957146645e+09,'drop',NULL,'IDLE','watches for *.csv',1,0,0);
INSERT INTO "journal" VALUES(12,1.79878395334957146645e+09,'tick',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(13,1.79878395334957146645e+09,'far',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(14,1.79878395334957146645e+09,'held',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(15,1.79878395334957146645e+09,'long',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(16,1.7987839534097507e+09,'etl/fetch',2,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(17,1.7987839534097507e+09,'etl/load',3,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(18,1.7987839534097507e+09,'etl/report',4,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(19,1.7987839534097507e+09,'etl',1,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(20,1.7987839534097507e+09,'etl',1,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(21,1.7987839534097507e+09,'etl/load',3,'ACTIVE','waits for fetch',1,0,0);
INSERT INTO "journal" VALUES(22,1.7987839534097507e+09,'etl/report',4,'ACTIVE','waits for load',1,0,0);
INSERT INTO "journal" VALUES(23,1.7987839534097507e+09,'etl/fetch',2,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(24,1.7987839534097507e+09,'etl',1,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(25,1.79878395341479349136e+09,'far',5,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(26,1.79878395341479349136e+09,'far',5,'TRIGGER','waits for a worker on elsewhere',1,0,0);
INSERT INTO "journal" VALUES(27,1.79878395341577386856e+09,'held',6,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(28,1.79878395341577386856e+09,'held',6,'ACTIVE','held by ops: maintenance',1,0,0);
INSERT INTO "journal" VALUES(29,1.79878395341650319099e+09,'long',7,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(30,1.79878395341650319099e+09,'long',7,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(31,1.79878395343452501297e+09,'etl/fetch',2,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(32,1.79878395343452501297e+09,'etl/fetch',2,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(33,1.79878395343452501297e+09,'etl/fetch',2,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(34,1.79878395343452501297e+09,'etl/load',3,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(35,1.79878395344498729706e+09,'etl/load',3,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(36,1.79878395344498729706e+09,'etl/load',3,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(37,1.79878395344498729706e+09,'etl/load',3,'RESTARTING','exit 1, attempt 1 of 2',1,0,0);
INSERT INTO "journal" VALUES(38,1.79878395344498729706e+09,'etl/load',3,'TRIGGER','attempt 2 of 2',1,0,0);
INSERT INTO "journal" VALUES(39,1.79878395344901061058e+09,'etl/load',3,'STARTED','attempt 2 of 2',0,0,0);
INSERT INTO "journal" VALUES(40,1.79878395344901061058e+09,'etl/load',3,'RUNNING','attempt 2 of 2',0,0,0);
INSERT INTO "journal" VALUES(41,1.79878395344901061058e+09,'etl/load',3,'FAILED','exit 1, attempt 2 of 2',1,0,0);
INSERT INTO "journal" VALUES(42,1.79878395344901061058e+09,'etl/report',4,'BLOCKED','needs load',1,0,0);
INSERT INTO "journal" VALUES(43,1.79878395344901061058e+09,'etl',1,'FAILED','load failed',1,0,0);
INSERT INTO "journal" VALUES(44,1.79878395348878192902e+09,'long',7,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(45,1.79878395348878192902e+09,'long',7,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(46,1.79878395400077533722e+09,'tick',8,'ACTIVE','triggered',0,0,0);
INSERT INTO "journal" VALUES(47,1.79878395400077533722e+09,'tick',8,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(48,1.79878395400546765327e+09,'tick',8,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(49,1.79878395400546765327e+09,'tick',8,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(50,1.79878395400546765327e+09,'tick',8,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(51,1.79878395438315486908e+09,'far',5,'STARTED','',1,0,0);
INSERT INTO "journal" VALUES(52,1.79878395439684414864e+09,'far',5,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(53,1.79878395439684414864e+09,'far',5,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(54,1.79878395467158150673e+09,'drop',9,'ACTIVE','opened by the file /srv/ops/rates.csv',0,0,0);
INSERT INTO "journal" VALUES(55,1.79878395467158150673e+09,'drop',9,'ACTIVE','looks whether its file is still there',1,0,0);
INSERT INTO "journal" VALUES(56,1.79878395468180155754e+09,'drop',9,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(57,1.79878395468566274643e+09,'drop',9,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(58,1.79878395468566274643e+09,'drop',9,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(59,1.79878395468566274643e+09,'drop',9,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(60,1798783954.72894,'feed/fetch',11,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(61,1798783954.72894,'feed',10,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(62,1798783954.72894,'feed',10,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(63,1798783954.72894,'feed/fetch',11,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(64,1798783954.72894,'feed',10,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(65,1.79878395473481941223e+09,'feed/fetch',11,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(66,1.79878395473481941223e+09,'feed/fetch',11,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(67,1.79878395473481941223e+09,'feed/fetch',11,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(68,1.79878395473481941223e+09,'feed',10,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(69,1.79878395473481941223e+09,'report/send',13,'ACTIVE','opened by feed',0,0,0);
INSERT INTO "journal" VALUES(70,1.79878395473481941223e+09,'report',12,'ACTIVE','opened by feed',0,0,0);
INSERT INTO "journal" VALUES(71,1.79878395473481941223e+09,'report',12,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(72,1.79878395473481941223e+09,'report/send',13,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(73,1.79878395473481941223e+09,'report',12,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(74,1.79878395474060750008e+09,'report/send',13,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(75,1.79878395474060750008e+09,'report/send',13,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(76,1.79878395474060750008e+09,'report/send',13,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(77,1.79878395474060750008e+09,'report',12,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(78,1.798783954794713974e+09,'feed',10,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(79,1.798783954794713974e+09,'feed/fetch',11,'SKIPPED','marked SKIPPED by ops',1,0,0);
INSERT INTO "journal" VALUES(80,1.798783954794713974e+09,'feed',10,'SKIPPED','every member was skipped',1,0,0);
INSERT INTO "journal" VALUES(81,1.798783954794713974e+09,'report',12,'SUCCESS','',1,1,0);
INSERT INTO "journal" VALUES(82,1.798783954794713974e+09,'report/send',13,'SUCCESS','',1,1,0);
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
INSERT INTO "known_file" VALUES('drop',X'72617465732E637376',0,1798783954436904425,1798783954436904425,9,NULL);
CREATE TABLE link (
	run_id INTEGER NOT NULL, 
	upstream VARCHAR NOT NULL, 
	work INTEGER, 
	awaited BOOLEAN NOT NULL, 
	link JSON, 
	PRIMARY KEY (run_id, upstream)
);
INSERT INTO "link" VALUES(12,'feed',10,0,'{"is": "Link", "state": {"is": "State", "value": "SUCCESS"}, "run_id": 10, "due_at": 1798783954.72894, "run_date": {"is": "date", "value": "2027-01-01"}, "work": 10, "pinned": 10}');
CREATE TABLE occurrence (
	problem_id INTEGER NOT NULL, 
	id INTEGER NOT NULL, 
	occurrence JSON, 
	PRIMARY KEY (problem_id, id)
);
INSERT INTO "occurrence" VALUES(1,3,'{"is": "Occurrence", "id": 3, "cause": {"is": "Exited", "code": 1, "tries": {"is": "Tries", "number": 2, "allowed": 2}}, "run_id": 1, "member": "load", "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T06:12:33.409751+00:00"}, "due_at": 1798783953.4097507, "work": 1, "is_for_a_trigger": false}');
INSERT INTO "occurrence" VALUES(2,12,'{"is": "Occurrence", "id": 12, "cause": {"is": "Stale", "name": "feed/fetch", "run_id": 10, "by": {"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}}, "run_id": 12, "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T06:12:34.728940+00:00"}, "due_at": 1798783954.72894, "work": 12}');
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
INSERT INTO "problem" VALUES(1,'FAILED','etl/load','etl',1.79878395344901061058e+09,1.79878395344901061058e+09,'{"is": "Occurrence", "id": 3, "cause": {"is": "Exited", "code": 1, "tries": {"is": "Tries", "number": 2, "allowed": 2}}, "run_id": 1, "member": "load", "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T06:12:33.409751+00:00"}, "due_at": 1798783953.4097507, "work": 1, "is_for_a_trigger": false}',0,NULL,NULL,0,1,1,1.79878395344901061058e+09,3600.0,3,1,'exit 1, attempt 2 of 2, in the run of 2027-01-01 06:12:33',9);
INSERT INTO "problem" VALUES(2,'STALE','report','report',1.798783954794713974e+09,1.798783954794713974e+09,'{"is": "Occurrence", "id": 12, "cause": {"is": "Stale", "name": "feed/fetch", "run_id": 10, "by": {"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}}, "run_id": 12, "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T06:12:34.728940+00:00"}, "due_at": 1798783954.72894, "work": 12}',0,NULL,NULL,0,0,0,NULL,0.0,12,1,'it ran on a result of feed/fetch that was replaced (marked SKIPPED by ops), in the run of 2027-01-01 06:12:34',23);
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
INSERT INTO "run" VALUES(1,1,'etl','group','d1fce85cbbd3544b','FORCED',NULL,1.7987839534097507e+09,1.7987839534097507e+09,'2027-01-01',1.7987839534097507e+09,'ENDED','FAILED','load failed','{"is": "MembersFailed", "findings": [{"is": "Finding", "name": "load", "state": {"is": "State", "value": "FAILED"}}], "total": 1}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.7987839534097507e+09,1.79878395344901061058e+09,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,'note by ops: Zoë''s on it','[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(5,5,'far','task','c4f5b553a064a976','FORCED',NULL,1.79878395341479349136e+09,1.79878395341479349136e+09,'2027-01-01',1.79878395341479349136e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79878395341479349136e+09,1.79878395439684414864e+09,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(6,6,'held','task','de5dd0fc0256502f','FORCED',NULL,1.79878395341577386856e+09,1.79878395341577386856e+09,'2027-01-01',1.79878395341577386856e+09,'READY','ACTIVE','',NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(7,7,'long','task','c343c7f904ec482f','FORCED',NULL,1.79878395341650319099e+09,1.79878395341650319099e+09,'2027-01-01',1.79878395341650319099e+09,'RUNNING','RUNNING','',NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1.79878395341650319099e+09,NULL,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(8,8,'tick','task','c324212f4d636cfd','TRIGGER',1798783954.0,1798783954.0,1798783954.0,'2027-01-01',1.79878395400077533722e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79878395400077533722e+09,1.79878395400546765327e+09,'[]',0,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(9,9,'drop','task','342079c64699474c','FILE',NULL,1.79878395467158150673e+09,1.79878395467158150673e+09,'2027-01-01',1.79878395467158150673e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,'{"is": "RunFile", "path": "/srv/ops/rates.csv", "version": [0, 1798783954436904425]}',1,NULL,NULL,NULL,NULL,1.79878395468180155754e+09,1.79878395468566274643e+09,'[]',0,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(10,10,'feed','group','1040ef10d285f970','FORCED',NULL,1798783954.72894,1798783954.72894,'2027-01-01',1798783954.72894,'ENDED','SKIPPED','every member was skipped','{"is": "Simple", "value": "ALL_SKIPPED"}',NULL,NULL,1,NULL,NULL,NULL,NULL,1798783954.72894,1.798783954794713974e+09,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'["report"]','{}',0,5.9894561767578125e-02,5.9894561767578125e-02);
INSERT INTO "run" VALUES(12,12,'report','group','5084676934452f6c','UPSTREAM',NULL,1798783954.72894,1798783954.72894,'2027-01-01',1.79878395473481941223e+09,'ENDED','SUCCESS','',NULL,NULL,NULL,1,'feed',10,NULL,NULL,1.79878395473481941223e+09,1.79878395474060750008e+09,'[["JOB", "feed", 10, 1, "SUCCESS", false]]',1,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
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
INSERT INTO "scheduler" VALUES(1,1.79878395334108877182e+09,NULL,'e1e9b0b1d6c24dab85a34b5786ba5dae',0,2,'{"timezone": "UTC", "day_starts": "00:00:00", "weekend": null, "calendars": {}, "definitions": [], "grace": 300.0, "kill_grace": 10.0, "keep": 7776000.0, "keep_audit": null, "max_parallel": 64, "pools": {}, "pass_env": [], "not_secret": [], "env": {}, "defaults": {}, "local_hosts": [], "hosts": {}, "embed": true, "share_with": null, "operators": [], "roles": {}, "state_dir": null, "store": null, "shared_folders": false, "synchronous_replication": false, "api": null, "broker": "**********", "notifiers": {"hook": "**********"}, "alert": null, "remind_every": 3600.0, "heartbeat": null, "heartbeat_every": 60.0, "zone_found": null}','{}',1.79878395338028645515e+09,1.79878395334957146645e+09,0.0,0,NULL,0,NULL);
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
INSERT INTO "task_run" VALUES(2,1,'etl/fetch','SUCCESS','','2027-01-01/2.1.1a2cfe0ea01',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.7987839534097507e+09,1.7987839534097507e+09,'{"is": "Exited", "code": 0}',NULL,1.79878395342958378792e+09,1.79878395343192887306e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{"rows": "7"}',NULL);
INSERT INTO "task_run" VALUES(3,1,'etl/load','FAILED','exit 1, attempt 2 of 2','2027-01-01/3.2.1a2cfe0ea24',1,1,NULL,'[]','[]',1,'FAILED',0,NULL,1.79878395343452501297e+09,1.79878395344498729706e+09,'{"is": "Exited", "code": 1, "tries": {"is": "Tries", "number": 2, "allowed": 2}}',NULL,1.79878395344315099716e+09,1.7987839534486374855e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[["MEMBER", "etl/fetch", 1, 1, "SUCCESS", false]]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(4,1,'etl/report','BLOCKED','needs load',NULL,0,0,NULL,'[]','[]',0,NULL,0,NULL,NULL,NULL,'{"is": "Blocked", "needs": {"is": "Some", "names": ["load"], "total": 1}}','{"is": "ForDependency"}',NULL,1.79878395344901061058e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(5,5,'far','SUCCESS','','2027-01-01/5.1.1a2cfe0ea06',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79878395341479349136e+09,1.79878395341479349136e+09,'{"is": "Exited", "code": 0}',NULL,1.79878395439455485344e+09,1.79878395439623379707e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(6,6,'held','ACTIVE','held by ops: maintenance',NULL,0,0,NULL,'[]','[]',0,NULL,0,NULL,1.79878395341577386856e+09,NULL,NULL,'{"is": "ForHold", "since": 1798783953.4157739, "reason": "held by ops: maintenance"}',NULL,NULL,0,1,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(7,7,'long','RUNNING','','2027-01-01/7.1.1a2cfe0ea08',0,1,NULL,'[]','[]',0,NULL,0,NULL,1.79878395341650319099e+09,NULL,'{"is": "InProgress"}',NULL,1.79878395343213963509e+09,NULL,0,1,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(8,8,'tick','SUCCESS','','2027-01-01/8.1.1a2cfe0ec50',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79878395400077533722e+09,1.79878395400077533722e+09,'{"is": "Exited", "code": 0}',NULL,1.79878395400362920761e+09,1.79878395400509357452e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(9,9,'drop','SUCCESS','','2027-01-01/9.1.1a2cfe0eef9',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79878395467158150673e+09,1.79878395468180155754e+09,'{"is": "Exited", "code": 0}',NULL,1.79878395468391704559e+09,1.79878395468525481224e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(11,10,'feed/fetch','SKIPPED','marked SKIPPED by ops','2027-01-01/11.1.1a2cfe0ef28',0,1,NULL,'[]','[]',2,'SKIPPED',0,NULL,1798783954.72894,1798783954.72894,'{"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}',NULL,1.79878395473262071609e+09,1.798783954794713974e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,6.03148937225341796875e-02,'{}',NULL);
INSERT INTO "task_run" VALUES(13,12,'report/send','SUCCESS','','2027-01-01/13.1.1a2cfe0ef2e',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79878395473481941223e+09,1.79878395473481941223e+09,'{"is": "Exited", "code": 0}',NULL,1.79878395473878026009e+09,1.79878395474020600319e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[["JOB", "feed", 10, 1, "SUCCESS", false]]','{"is": "Stale", "name": "feed/fetch", "run_id": 10, "by": {"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}}',NULL,0.0,'{}',NULL);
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
INSERT INTO "worker" VALUES('batch-fba0dc29c0be','batch','["elsewhere"]',0,0.46,1.79878395438111615181e+09,1,NULL,NULL);
CREATE INDEX run_by_date ON run (job, run_date);
CREATE INDEX run_by_date_and_due ON run (job, run_date, due_at, work);
CREATE INDEX run_bad ON run (state) WHERE state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED');
CREATE INDEX run_by_batch ON run (batch_at) WHERE batch_at IS NOT NULL;
CREATE INDEX run_by_due ON run (job, due_at, work);
CREATE INDEX run_by_stage ON run (stage);
CREATE INDEX run_by_version ON run (version);
CREATE INDEX run_by_job ON run (job);
CREATE INDEX ix_link_work ON link (work);
CREATE INDEX link_awaited ON link (run_id) WHERE awaited;
CREATE INDEX task_run_by_run ON task_run (run_id, full_name);
CREATE INDEX task_run_live ON task_run (id) WHERE state IN ('TRIGGER', 'STARTED', 'RUNNING');
CREATE INDEX task_run_stale ON task_run (run_id) WHERE stale IS NOT NULL;
CREATE INDEX task_run_bad ON task_run (state) WHERE state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED');
CREATE INDEX task_run_repaired ON task_run (run_id) WHERE repaired IS NOT NULL;
CREATE INDEX ix_task_run_full_name ON task_run (full_name);
CREATE INDEX task_run_bypassed ON task_run (run_id) WHERE bypassed IS NOT NULL;
CREATE INDEX ix_problem_ended_at ON problem (ended_at);
CREATE INDEX ix_problem_revision ON problem (revision);
CREATE INDEX ix_problem_goes_on ON problem (goes_on);
CREATE INDEX grid_row_in_order ON grid_row (place, job, member_place, item_place);
CREATE INDEX ix_grid_row_job ON grid_row (job);
CREATE INDEX ix_grid_row_revision ON grid_row (revision);
CREATE INDEX ix_journal_name ON journal (name);
CREATE INDEX ix_event_key ON event ("key");
CREATE INDEX ix_delivery_due_at ON delivery (due_at);
COMMIT;
