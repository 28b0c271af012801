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
INSERT INTO "attempt" VALUES('2027-01-01/2.1.1a2cf75f0bf',2,1,'echo rows=7 >> $EASYTASK_OUTPUT','another-boot',1.79877694278335857391e+09,'batch',NULL,NULL,NULL,NULL,527,1.79877694283010077477e+09,1.79877694283657598495e+09,'EXITED',0,'','{}','{"rows": "7"}');
INSERT INTO "attempt" VALUES('2027-01-01/5.1.1a2cf75f0ca',5,1,'true','another-boot',1.79877694279462051392e+09,'elsewhere','elsewhere',NULL,'batch-4facea5d021b',NULL,683,1.79877694376164770126e+09,1.79877694376451730728e+09,'EXITED',0,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/7.1.1a2cf75f0cf',7,1,'echo $$ >> long.ran; until [ -e long.gate ]; do sleep 0.02; done','another-boot',1.79877694279966378212e+09,'batch',NULL,NULL,NULL,NULL,528,1.79877694283010029793e+09,NULL,NULL,NULL,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/3.1.1a2cf75f0f5',3,1,'test -e mended','another-boot',1.79877694283794379234e+09,'batch',NULL,NULL,NULL,NULL,532,1.79877694284323334694e+09,1.79877694284546589851e+09,'EXITED',1,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/3.2.1a2cf75f0fe',3,2,'test -e mended','another-boot',1.79877694284613156319e+09,'batch',NULL,NULL,NULL,NULL,533,1.79877694285109019279e+09,1.79877694285815310478e+09,'EXITED',1,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/8.1.1a2cf75f19f',8,1,'true','another-boot',1.79877694300709891319e+09,'batch',NULL,NULL,NULL,NULL,559,1.79877694301586055756e+09,1.7987769430181748867e+09,'EXITED',0,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/9.1.1a2cf75f580',9,1,'true','another-boot',1.79877694400068283081e+09,'batch',NULL,NULL,NULL,NULL,719,1.79877694400336360931e+09,1.79877694400779628754e+09,'EXITED',0,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/10.1.1a2cf75f5a8',10,1,'true','another-boot',1.7987769440405318737e+09,'batch',NULL,NULL,NULL,NULL,732,1.79877694404542136192e+09,1.79877694404710221291e+09,'EXITED',0,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/12.1.1a2cf75f603',12,1,'true','another-boot',1.79877694413184404373e+09,'batch',NULL,NULL,NULL,NULL,748,1.79877694413837766647e+09,1.79877694414361143112e+09,'EXITED',0,'','{}','{}');
INSERT INTO "attempt" VALUES('2027-01-01/14.1.1a2cf75f611',14,1,'true','another-boot',1.79877694414581418037e+09,'batch',NULL,NULL,NULL,NULL,750,1.79877694415365982056e+09,1.79877694415568232536e+09,'EXITED',0,'','{}','{}');
CREATE TABLE definition (
	version VARCHAR NOT NULL, 
	job VARCHAR NOT NULL, 
	document JSON NOT NULL, 
	sources JSON NOT NULL, 
	loaded_at DOUBLE NOT NULL, 
	PRIMARY KEY (version)
);
INSERT INTO "definition" VALUES('d1fce85cbbd3544b','etl','{"name": "etl", "cron": "0 3 29 2 *", "tasks": [{"name": "fetch", "cmd": "echo rows=7 >> $EASYTASK_OUTPUT"}, {"name": "load", "cmd": "test -e mended", "dependency": "V:fetch.rows > 0", "retry_attempts": 1, "alert": "hook"}, {"name": "report", "cmd": "true", "dependency": "S:load"}]}','{"etl/fetch": ["jobs/jobs.json", 6], "etl/load": ["jobs/jobs.json", 10], "etl/report": ["jobs/jobs.json", 17], "etl": ["jobs/jobs.json", 2]}',1.79877694271215438843e+09);
INSERT INTO "definition" VALUES('22206c0fdf81f744','billing','{"name": "billing", "dependency": "S:etl", "tasks": [{"name": "invoice", "cmd": "echo $$ >> invoice.ran"}]}','{"billing/invoice": ["jobs/jobs.json", 28], "billing": ["jobs/jobs.json", 24]}',1.79877694271215438843e+09);
INSERT INTO "definition" VALUES('1040ef10d285f970','feed','{"name": "feed", "tasks": [{"name": "fetch", "cmd": "true"}]}','{"feed/fetch": ["jobs/jobs.json", 37], "feed": ["jobs/jobs.json", 34]}',1.79877694271215438843e+09);
INSERT INTO "definition" VALUES('5084676934452f6c','report','{"name": "report", "dependency": "S:feed", "tasks": [{"name": "send", "cmd": "true"}]}','{"report/send": ["jobs/jobs.json", 47], "report": ["jobs/jobs.json", 43]}',1.79877694271215438843e+09);
INSERT INTO "definition" VALUES('342079c64699474c','drop','{"cmd": "true", "name": "drop", "on_file": {"file": "*.csv", "stable_for": 0}}','{"drop": ["jobs/jobs.json", 53]}',1.79877694271215438843e+09);
INSERT INTO "definition" VALUES('c324212f4d636cfd','tick','{"cmd": "true", "name": "tick", "every": "1s"}','{"tick": ["jobs/jobs.json", 61]}',1.79877694271215438843e+09);
INSERT INTO "definition" VALUES('c4f5b553a064a976','far','{"cmd": "true", "name": "far", "run_on_host": "elsewhere"}','{"far": ["jobs/jobs.json", 66]}',1.79877694271215438843e+09);
INSERT INTO "definition" VALUES('de5dd0fc0256502f','held','{"cmd": "echo $$ >> held.ran", "name": "held"}','{"held": ["jobs/jobs.json", 71]}',1.79877694271215438843e+09);
INSERT INTO "definition" VALUES('c343c7f904ec482f','long','{"cmd": "echo $$ >> long.ran; until [ -e long.gate ]; do sleep 0.02; done", "name": "long"}','{"long": ["jobs/jobs.json", 75]}',1.79877694271215438843e+09);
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
INSERT INTO "delivery" VALUES(1,1.79877694288308525085e+09,'etl/load',3,'FAILED','hook','{}','etl/load FAILED','etl/load is FAILED in the run of 2027-01-01: exit 1, attempt 2 of 2.

On batch: easytask -C /srv/ops why etl/load --run 1
To stop reminders, on batch: easytask -C /srv/ops ack 1',1,NULL,NULL,1.7987769432746117115e+09,'[]',0);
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
INSERT INTO "event" VALUES(1,'START',NULL,'ops','scheduler',1.79877694267472910881e+09,1,'started as a service, as process 477',NULL,NULL,'{}',NULL,NULL,'[]',0,'["etl/", "billing/", "feed/", "report/", "drop/", "tick/", "far/", "held/", "long/"]');
INSERT INTO "event" VALUES(2,'HOLD','held','ops','cli',1.79877694276442241669e+09,1,'held is held; what is running goes on','maintenance',NULL,'{}','61bb4494ec800fadcfab83e2','61a861af1e2be52058cabd2a122653c35ceb3ce5b52c3d8d131e61cd4154a803','[]',0,'[]');
INSERT INTO "event" VALUES(3,'FORCE_RUN_TASK','etl','ops','cli',1.79877694279445719719e+09,1,'started a new run of 2027-01-01 04:15:42',NULL,1,'{}','94825a65467e02cfa9392793','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'["etl/fetch", "etl/load", "etl/report"]');
INSERT INTO "event" VALUES(4,'FORCE_RUN_TASK','far','ops','cli',1.79877694279679512978e+09,1,'started a new run of 2027-01-01 04:15:42',NULL,5,'{}','94825a65467e02cfa9392793','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'[]');
INSERT INTO "event" VALUES(5,'FORCE_RUN_TASK','held','ops','cli',1.79877694279960656166e+09,1,'started a new run of 2027-01-01 04:15:42; it waits for a release, as it is held by ops: maintenance',NULL,6,'{}','94825a65467e02cfa9392793','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'[]');
INSERT INTO "event" VALUES(6,'FORCE_RUN_TASK','long','ops','cli',1.79877694280287384987e+09,1,'started a new run of 2027-01-01 04:15:42',NULL,7,'{}','94825a65467e02cfa9392793','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806','[]',0,'[]');
INSERT INTO "event" VALUES(7,'FORCE_RUN_TASK','feed','ops','cli',1.79877694413357305527e+09,1,'started a new run of 2027-01-01 04:15:44',NULL,11,'{}','f8b1e57857bf546db3208cf9','8dc91977901c2556d83f375b634598ce417fbc9385b7cf10595cb3eb105bd547','[]',0,'["feed/fetch"]');
INSERT INTO "event" VALUES(8,'MODIFY_TASK_STATUS','feed/fetch','ops','cli',1.79877694422522878647e+09,1,'marked SKIPPED in the run of 2027-01-01 04:15:44',NULL,11,'{"status": "SKIPPED"}','52edaeb0d7aa44c3c6653f3b','49914ad29ad17eaebbaf896a15e7411bea6931be03f4cbfb1d89c530ef73dc24','[]',0,'["feed", "report", "report/send"]');
INSERT INTO "event" VALUES(9,'BYPASS_TASK','far','ops','cli',1.79877694423026442528e+09,1,'bypassed in every run until that is undone; its next run is the next that is forced',NULL,NULL,'{"always": true}','fbaa1280ce963e9a1573da2b','086d5efebee5ab44ee87ae0fae90f99b3c21cf9442781bfeb08d5b64808f3d40','[]',0,'[]');
INSERT INTO "event" VALUES(10,'DISABLE_TASK','tick','ops','cli',1.79877694423334431648e+09,1,'disabled until it is enabled',NULL,NULL,'{}','cb8086c520dbfee6a0aba1d3','fe89ebd6432f243594b4e5b6445e4080b3fe51e3bdd64dc2c9c4b1c895762520','[]',0,'[]');
INSERT INTO "event" VALUES(11,'NOTE','etl','ops','cli',1.79877694423855018616e+09,1,'noted on the run of 2027-01-01 04:15:42','Zoë''s on it',1,'{}','eac884dc67b7b09ed3f16b28','feee87470c115df2a2bc9b9793d039f1c67a1a1a113493f8a5bab5b67e532c11','[]',0,'[]');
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
INSERT INTO "grid_row" VALUES('etl','etl','group',0,0,0,NULL,'FAILED','load failed','["note by ops: Zo\u00eb''s on it"]',1,'2027-01-01',1.79877694278335857391e+09,1.79877694285888171196e+09,0,NULL,NULL,3,3,1835406000.0,0,0,0,0,NULL,NULL,NULL,NULL,'["F", [1], []]','[]','[]',0.0,26);
INSERT INTO "grid_row" VALUES('etl/fetch','etl','task',0,1,0,NULL,'SUCCESS','','[]',2,'2027-01-01',1.79877694283010077477e+09,1.79877694283657598495e+09,1,'2027-01-01/2.1.1a2cf75f0bf',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["S", [2], [0.006]]','[]','[]',0.0,7);
INSERT INTO "grid_row" VALUES('etl/load','etl','task',0,2,0,NULL,'FAILED','exit 1, attempt 2 of 2','[]',3,'2027-01-01',1.79877694284323334694e+09,1.79877694285815310478e+09,2,'2027-01-01/3.2.1a2cf75f0fe',1,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["F", [3], []]','[]','[]',0.0,9);
INSERT INTO "grid_row" VALUES('etl/report','etl','task',0,3,0,NULL,'BLOCKED','needs load','[]',4,'2027-01-01',NULL,1.79877694285888171196e+09,0,NULL,NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["B", [4], []]','[]','[]',0.0,9);
INSERT INTO "grid_row" VALUES('billing','billing','group',1,0,0,NULL,'IDLE','runs after etl','[]',NULL,NULL,NULL,NULL,0,NULL,NULL,0,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,2);
INSERT INTO "grid_row" VALUES('billing/invoice','billing','task',1,1,0,NULL,'IDLE','','[]',NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,2);
INSERT INTO "grid_row" VALUES('feed','feed','group',2,0,0,NULL,'SKIPPED','every member was skipped','[]',11,'2027-01-01',1.79877694413184404373e+09,1.79877694422420358658e+09,0,NULL,NULL,1,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["K", [11], [0.014]]','[]','[]',7.83894062042236328125e-02,23);
INSERT INTO "grid_row" VALUES('feed/fetch','feed','task',2,1,0,NULL,'SKIPPED','marked SKIPPED by ops','[]',12,'2027-01-01',1.79877694413837766647e+09,1.79877694422420358658e+09,1,'2027-01-01/12.1.1a2cf75f603',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["K", [12], [0.005]]','[]','[]',8.059215545654296875e-02,23);
INSERT INTO "grid_row" VALUES('report','report','group',3,0,0,NULL,'SUCCESS','','["stale: it ran on a result of feed/fetch that was replaced (marked SKIPPED by ops)"]',13,'2027-01-01',1.79877694414581418037e+09,1.79877694415712141991e+09,0,NULL,NULL,1,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["!", [13], [0.011]]','[{"is": "Sign", "value": "STALE"}]','[]',0.0,23);
INSERT INTO "grid_row" VALUES('report/send','report','task',3,1,0,NULL,'SUCCESS','','["stale: it ran on a result of feed/fetch that was replaced (marked SKIPPED by ops)"]',14,'2027-01-01',1.79877694415365982056e+09,1.79877694415568232536e+09,1,'2027-01-01/14.1.1a2cf75f611',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["!", [14], [0.002]]','[{"is": "Sign", "value": "STALE"}]','[]',0.0,23);
INSERT INTO "grid_row" VALUES('drop','drop','task',4,0,0,NULL,'SUCCESS','','["file rates.csv"]',10,'2027-01-01',1.79877694404542136192e+09,1.79877694404710221291e+09,1,'2027-01-01/10.1.1a2cf75f5a8',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["S", [10], [0.002]]','[]','[]',0.0,19);
INSERT INTO "grid_row" VALUES('tick','tick','task',5,0,0,NULL,'SUCCESS','','["disabled by ops"]',9,'2027-01-01',1.79877694400336360931e+09,1.79877694400779628754e+09,1,'2027-01-01/9.1.1a2cf75f580',0,0,0,NULL,0,1,0,0,NULL,NULL,NULL,NULL,'["SS", [8, 9], [0.002, 0.004]]','[]','[]',0.0,25);
INSERT INTO "grid_row" VALUES('far','far','task',6,0,0,NULL,'SUCCESS','','["every run is bypassed by ops"]',5,'2027-01-01',1.79877694376164770126e+09,1.79877694376451730728e+09,1,'2027-01-01/5.1.1a2cf75f0ca',0,0,0,NULL,0,0,0,0,NULL,'elsewhere',NULL,NULL,'["S", [5], [0.003]]','[{"is": "Sign", "value": "WILL_BYPASS"}]','[]',0.0,24);
INSERT INTO "grid_row" VALUES('held','held','task',7,0,0,NULL,'ACTIVE','held by ops: maintenance','[]',6,'2027-01-01',NULL,NULL,0,NULL,NULL,0,0,NULL,0,0,1,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,6);
INSERT INTO "grid_row" VALUES('long','long','task',8,0,0,NULL,'RUNNING','','[]',7,'2027-01-01',1.79877694283010029793e+09,NULL,1,'2027-01-01/7.1.1a2cf75f0cf',NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", [], []]','[]','[]',0.0,9);
CREATE TABLE hold (
	scope VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	until DOUBLE, 
	PRIMARY KEY (scope)
);
INSERT INTO "hold" VALUES('target held','held by ops: maintenance',NULL);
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
INSERT INTO "job" VALUES('etl','d1fce85cbbd3544b',0,0,0,1.79877694267107748985e+09,1.79877694267107748985e+09,0.0,NULL,NULL,NULL,'{}',1,NULL,'');
INSERT INTO "job" VALUES('billing','22206c0fdf81f744',1,0,0,1.79877694267107748985e+09,1.79877694267107748985e+09,0.0,NULL,NULL,NULL,'{}',NULL,NULL,'etl');
INSERT INTO "job" VALUES('feed','1040ef10d285f970',2,0,0,1.79877694267107748985e+09,1.79877694267107748985e+09,0.0,NULL,NULL,NULL,'{}',11,NULL,'');
INSERT INTO "job" VALUES('report','5084676934452f6c',3,0,0,1.79877694267107748985e+09,1.79877694267107748985e+09,0.0,NULL,NULL,NULL,'{}',13,NULL,'feed');
INSERT INTO "job" VALUES('drop','342079c64699474c',4,0,0,1.79877694267107748985e+09,1.79877694402441716194e+09,0.0,NULL,NULL,NULL,'{}',10,'{"is": "Baseline", "at": 1798776942.6710775, "place": "0a5489e94a7a", "passed_over": 0, "scope": {"is": "Scope", "host": null, "base": "", "patterns": ["*.csv"]}}','');
INSERT INTO "job" VALUES('tick','c324212f4d636cfd',5,0,0,1.79877694267107748985e+09,1798776944.0,0.0,NULL,NULL,NULL,'{"tick": {"frozen": {}, "unfrozen": null, "disabled": {"is": "ByOperator", "action": {"is": "Action", "value": "DISABLED"}, "actor": "ops"}, "enabled": false, "bypasses": []}}',9,NULL,'');
INSERT INTO "job" VALUES('far','c4f5b553a064a976',6,0,0,1.79877694267107748985e+09,1.79877694267107748985e+09,0.0,NULL,NULL,NULL,'{"far": {"frozen": {}, "unfrozen": null, "disabled": null, "enabled": false, "bypasses": [{"is": "Bypass", "by": {"is": "ByOperator", "action": {"is": "Action", "value": "BYPASSED"}, "actor": "ops"}, "always": true}]}}',5,NULL,'');
INSERT INTO "job" VALUES('held','de5dd0fc0256502f',7,0,0,1.79877694267107748985e+09,1.79877694267107748985e+09,0.0,NULL,NULL,NULL,'{}',6,NULL,'');
INSERT INTO "job" VALUES('long','c343c7f904ec482f',8,0,0,1.79877694267107748985e+09,1.79877694267107748985e+09,0.0,NULL,NULL,NULL,'{}',7,NULL,'');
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
INSERT INTO "journal" VALUES(1,1.79877694267107748985e+09,'etl',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(2,1.79877694267107748985e+09,'etl/fetch',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(3,1.79877694267107748985e+09,'etl/load',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(4,1.79877694267107748985e+09,'etl/report',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(5,1.79877694267107748985e+09,'billing',NULL,'IDLE','runs after etl',1,0,0);
INSERT INTO "journal" VALUES(6,1.79877694267107748985e+09,'billing/invoice',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(7,1.79877694267107748985e+09,'feed',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(8,1.79877694267107748985e+09,'feed/fetch',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(9,1.79877694267107748985e+09,'report',NULL,'IDLE','runs after feed',1,0,0);
INSERT INTO "journal" VALUES(10,1.79877694267107748985e+09,'report/send',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(11,1.79877694267107748985e+09,'drop',NULL,'IDLE','watches for *.csv',1,0,0);
INSERT INTO "journal" VALUES(12,1.79877694267107748985e+09,'tick',NULL,'IDLE','',1,0,0);
INSERT INTO "journal" VALUES(13,1.79877694267107748985e+09,'far',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(14,1.79877694267107748985e+09,'held',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(15,1.79877694267107748985e+09,'long',NULL,'IDLE','runs when forced',1,0,0);
INSERT INTO "journal" VALUES(16,1.79877694278335857391e+09,'etl/fetch',2,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(17,1.79877694278335857391e+09,'etl/load',3,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(18,1.79877694278335857391e+09,'etl/report',4,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(19,1.79877694278335857391e+09,'etl',1,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(20,1.79877694278335857391e+09,'etl',1,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(21,1.79877694278335857391e+09,'etl/load',3,'ACTIVE','waits for fetch',1,0,0);
INSERT INTO "journal" VALUES(22,1.79877694278335857391e+09,'etl/report',4,'ACTIVE','waits for load',1,0,0);
INSERT INTO "journal" VALUES(23,1.79877694278335857391e+09,'etl/fetch',2,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(24,1.79877694278335857391e+09,'etl',1,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(25,1.79877694279462051392e+09,'far',5,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(26,1.79877694279462051392e+09,'far',5,'TRIGGER','waits for a worker on elsewhere',1,0,0);
INSERT INTO "journal" VALUES(27,1.79877694279760122299e+09,'held',6,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(28,1.79877694279760122299e+09,'held',6,'ACTIVE','held by ops: maintenance',1,0,0);
INSERT INTO "journal" VALUES(29,1.79877694279966378212e+09,'long',7,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(30,1.79877694279966378212e+09,'long',7,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(31,1.79877694283794379234e+09,'etl/fetch',2,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(32,1.79877694283794379234e+09,'etl/fetch',2,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(33,1.79877694283794379234e+09,'etl/fetch',2,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(34,1.79877694283794379234e+09,'etl/load',3,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(35,1.79877694284613156319e+09,'etl/load',3,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(36,1.79877694284613156319e+09,'etl/load',3,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(37,1.79877694284613156319e+09,'etl/load',3,'RESTARTING','exit 1, attempt 1 of 2',1,0,0);
INSERT INTO "journal" VALUES(38,1.79877694284613156319e+09,'etl/load',3,'TRIGGER','attempt 2 of 2',1,0,0);
INSERT INTO "journal" VALUES(39,1.79877694285888171196e+09,'etl/load',3,'STARTED','attempt 2 of 2',0,0,0);
INSERT INTO "journal" VALUES(40,1.79877694285888171196e+09,'etl/load',3,'RUNNING','attempt 2 of 2',0,0,0);
INSERT INTO "journal" VALUES(41,1.79877694285888171196e+09,'etl/load',3,'FAILED','exit 1, attempt 2 of 2',1,0,0);
INSERT INTO "journal" VALUES(42,1.79877694285888171196e+09,'etl/report',4,'BLOCKED','needs load',1,0,0);
INSERT INTO "journal" VALUES(43,1.79877694285888171196e+09,'etl',1,'FAILED','load failed',1,0,0);
INSERT INTO "journal" VALUES(44,1.79877694288186812401e+09,'long',7,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(45,1.79877694288186812401e+09,'long',7,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(46,1.79877694300709891319e+09,'tick',8,'ACTIVE','triggered',0,0,0);
INSERT INTO "journal" VALUES(47,1.79877694300709891319e+09,'tick',8,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(48,1.79877694301892161369e+09,'tick',8,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(49,1.79877694301892161369e+09,'tick',8,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(50,1.79877694301892161369e+09,'tick',8,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(51,1.79877694374017095566e+09,'far',5,'STARTED','',1,0,0);
INSERT INTO "journal" VALUES(52,1.79877694376540923119e+09,'far',5,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(53,1.79877694376540923119e+09,'far',5,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(54,1.79877694400068283081e+09,'tick',9,'ACTIVE','triggered',0,0,0);
INSERT INTO "journal" VALUES(55,1.79877694400068283081e+09,'tick',9,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(56,1.79877694400823354721e+09,'tick',9,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(57,1.79877694400823354721e+09,'tick',9,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(58,1.79877694400823354721e+09,'tick',9,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(59,1.79877694402441716194e+09,'drop',10,'ACTIVE','opened by the file /srv/ops/rates.csv',0,0,0);
INSERT INTO "journal" VALUES(60,1.79877694402441716194e+09,'drop',10,'ACTIVE','looks whether its file is still there',1,0,0);
INSERT INTO "journal" VALUES(61,1.7987769440405318737e+09,'drop',10,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(62,1.79877694404752230644e+09,'drop',10,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(63,1.79877694404752230644e+09,'drop',10,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(64,1.79877694404752230644e+09,'drop',10,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(65,1.79877694413184404373e+09,'feed/fetch',12,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(66,1.79877694413184404373e+09,'feed',11,'ACTIVE','forced by ops',0,0,0);
INSERT INTO "journal" VALUES(67,1.79877694413184404373e+09,'feed',11,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(68,1.79877694413184404373e+09,'feed/fetch',12,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(69,1.79877694413184404373e+09,'feed',11,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(70,1.79877694414581418037e+09,'feed/fetch',12,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(71,1.79877694414581418037e+09,'feed/fetch',12,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(72,1.79877694414581418037e+09,'feed/fetch',12,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(73,1.79877694414581418037e+09,'feed',11,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(74,1.79877694414581418037e+09,'report/send',14,'ACTIVE','opened by feed',0,0,0);
INSERT INTO "journal" VALUES(75,1.79877694414581418037e+09,'report',13,'ACTIVE','opened by feed',0,0,0);
INSERT INTO "journal" VALUES(76,1.79877694414581418037e+09,'report',13,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(77,1.79877694414581418037e+09,'report/send',14,'TRIGGER','',1,0,0);
INSERT INTO "journal" VALUES(78,1.79877694414581418037e+09,'report',13,'RUNNING','',1,0,0);
INSERT INTO "journal" VALUES(79,1.79877694415712141991e+09,'report/send',14,'STARTED','',0,0,0);
INSERT INTO "journal" VALUES(80,1.79877694415712141991e+09,'report/send',14,'RUNNING','',0,0,0);
INSERT INTO "journal" VALUES(81,1.79877694415712141991e+09,'report/send',14,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(82,1.79877694415712141991e+09,'report',13,'SUCCESS','',1,0,0);
INSERT INTO "journal" VALUES(83,1.79877694422420358658e+09,'feed',11,'ACTIVE','',0,0,0);
INSERT INTO "journal" VALUES(84,1.79877694422420358658e+09,'feed/fetch',12,'SKIPPED','marked SKIPPED by ops',1,0,0);
INSERT INTO "journal" VALUES(85,1.79877694422420358658e+09,'feed',11,'SKIPPED','every member was skipped',1,0,0);
INSERT INTO "journal" VALUES(86,1.79877694422420358658e+09,'report',13,'SUCCESS','',1,1,0);
INSERT INTO "journal" VALUES(87,1.79877694422420358658e+09,'report/send',14,'SUCCESS','',1,1,0);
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
INSERT INTO "known_file" VALUES('drop',X'72617465732E637376',0,1798776943838451875,1798776943838451875,10,NULL);
CREATE TABLE link (
	run_id INTEGER NOT NULL, 
	upstream VARCHAR NOT NULL, 
	work INTEGER, 
	awaited BOOLEAN NOT NULL, 
	link JSON, 
	PRIMARY KEY (run_id, upstream)
);
INSERT INTO "link" VALUES(13,'feed',11,0,'{"is": "Link", "state": {"is": "State", "value": "SUCCESS"}, "run_id": 11, "due_at": 1798776944.131844, "run_date": {"is": "date", "value": "2027-01-01"}, "work": 11, "pinned": 11}');
CREATE TABLE occurrence (
	problem_id INTEGER NOT NULL, 
	id INTEGER NOT NULL, 
	occurrence JSON, 
	PRIMARY KEY (problem_id, id)
);
INSERT INTO "occurrence" VALUES(1,3,'{"is": "Occurrence", "id": 3, "cause": {"is": "Exited", "code": 1, "tries": {"is": "Tries", "number": 2, "allowed": 2}}, "run_id": 1, "member": "load", "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T04:15:42.783359+00:00"}, "due_at": 1798776942.7833586, "work": 1, "is_for_a_trigger": false}');
INSERT INTO "occurrence" VALUES(2,13,'{"is": "Occurrence", "id": 13, "cause": {"is": "Stale", "name": "feed/fetch", "run_id": 11, "by": {"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}}, "run_id": 13, "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T04:15:44.131844+00:00"}, "due_at": 1798776944.131844, "work": 13}');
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
INSERT INTO "problem" VALUES(1,'FAILED','etl/load','etl',1.79877694285888171196e+09,1.79877694285888171196e+09,'{"is": "Occurrence", "id": 3, "cause": {"is": "Exited", "code": 1, "tries": {"is": "Tries", "number": 2, "allowed": 2}}, "run_id": 1, "member": "load", "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T04:15:42.783359+00:00"}, "due_at": 1798776942.7833586, "work": 1, "is_for_a_trigger": false}',0,NULL,NULL,0,1,1,1.79877694285888171196e+09,3600.0,3,1,'exit 1, attempt 2 of 2, in the run of 2027-01-01 04:15:42',9);
INSERT INTO "problem" VALUES(2,'STALE','report','report',1.79877694422420358658e+09,1.79877694422420358658e+09,'{"is": "Occurrence", "id": 13, "cause": {"is": "Stale", "name": "feed/fetch", "run_id": 11, "by": {"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}}, "run_id": 13, "run_date": {"is": "date", "value": "2027-01-01"}, "scheduled": {"is": "datetime", "value": "2027-01-01T04:15:44.131844+00:00"}, "due_at": 1798776944.131844, "work": 13}',0,NULL,NULL,0,0,0,NULL,0.0,13,1,'it ran on a result of feed/fetch that was replaced (marked SKIPPED by ops), in the run of 2027-01-01 04:15:44',23);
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
INSERT INTO "run" VALUES(1,1,'etl','group','d1fce85cbbd3544b','FORCED',NULL,1.79877694278335857391e+09,1.79877694278335857391e+09,'2027-01-01',1.79877694278335857391e+09,'ENDED','FAILED','load failed','{"is": "MembersFailed", "findings": [{"is": "Finding", "name": "load", "state": {"is": "State", "value": "FAILED"}}], "total": 1}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877694278335857391e+09,1.79877694285888171196e+09,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,'note by ops: Zoë''s on it','[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(5,5,'far','task','c4f5b553a064a976','FORCED',NULL,1.79877694279462051392e+09,1.79877694279462051392e+09,'2027-01-01',1.79877694279462051392e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877694279462051392e+09,1.79877694376540923119e+09,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(6,6,'held','task','de5dd0fc0256502f','FORCED',NULL,1.79877694279760122299e+09,1.79877694279760122299e+09,'2027-01-01',1.79877694279760122299e+09,'READY','ACTIVE','',NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(7,7,'long','task','c343c7f904ec482f','FORCED',NULL,1.79877694279966378212e+09,1.79877694279966378212e+09,'2027-01-01',1.79877694279966378212e+09,'RUNNING','RUNNING','',NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877694279966378212e+09,NULL,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',1,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(8,8,'tick','task','c324212f4d636cfd','TRIGGER',1798776943.0,1798776943.0,1798776943.0,'2027-01-01',1.79877694300709891319e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877694300709891319e+09,1.79877694301892161369e+09,'[]',0,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(9,9,'tick','task','c324212f4d636cfd','TRIGGER',1798776944.0,1798776944.0,1798776944.0,'2027-01-01',1.79877694400068283081e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877694400068283081e+09,1.79877694400823354721e+09,'[]',0,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(10,10,'drop','task','342079c64699474c','FILE',NULL,1.79877694402441716194e+09,1.79877694402441716194e+09,'2027-01-01',1.79877694402441716194e+09,'ENDED','SUCCESS','','{"is": "Exited", "code": 0}',NULL,'{"is": "RunFile", "path": "/srv/ops/rates.csv", "version": [0, 1798776943838451875]}',1,NULL,NULL,NULL,NULL,1.7987769440405318737e+09,1.79877694404752230644e+09,'[]',0,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
INSERT INTO "run" VALUES(11,11,'feed','group','1040ef10d285f970','FORCED',NULL,1.79877694413184404373e+09,1.79877694413184404373e+09,'2027-01-01',1.79877694413184404373e+09,'ENDED','SKIPPED','every member was skipped','{"is": "Simple", "value": "ALL_SKIPPED"}',NULL,NULL,1,NULL,NULL,NULL,NULL,1.79877694413184404373e+09,1.79877694422420358658e+09,'[]',1,1,NULL,0,0,'[]','["ops"]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'["report"]','{}',0,7.83894062042236328125e-02,7.83894062042236328125e-02);
INSERT INTO "run" VALUES(13,13,'report','group','5084676934452f6c','UPSTREAM',NULL,1.79877694413184404373e+09,1.79877694413184404373e+09,'2027-01-01',1.79877694414581418037e+09,'ENDED','SUCCESS','',NULL,NULL,NULL,1,'feed',11,NULL,NULL,1.79877694414581418037e+09,1.79877694415712141991e+09,'[["JOB", "feed", 11, 1, "SUCCESS", false]]',1,1,NULL,0,0,'[]','[]',NULL,NULL,NULL,'[]',0,NULL,NULL,NULL,'[]','{}',0,0.0,0.0);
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
INSERT INTO "scheduler" VALUES(1,1.79877694266185188293e+09,NULL,'379472b0e1cf4c19a47abd148b170b88',0,2,'{"timezone": "UTC", "day_starts": "00:00:00", "weekend": null, "calendars": {}, "definitions": [], "grace": 300.0, "kill_grace": 10.0, "keep": 7776000.0, "keep_audit": null, "max_parallel": 64, "pools": {}, "pass_env": [], "not_secret": [], "env": {}, "defaults": {}, "local_hosts": [], "hosts": {}, "embed": true, "share_with": null, "operators": [], "roles": {}, "state_dir": null, "store": null, "shared_folders": false, "api": null, "broker": "**********", "notifiers": {"hook": "**********"}, "alert": null, "remind_every": 3600.0, "heartbeat": null, "heartbeat_every": 60.0, "zone_found": null}','{}',1.79877694272624444962e+09,1.79877694267107748985e+09,0.0,0,NULL,0,NULL);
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
INSERT INTO "task_run" VALUES(2,1,'etl/fetch','SUCCESS','','2027-01-01/2.1.1a2cf75f0bf',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877694278335857391e+09,1.79877694278335857391e+09,'{"is": "Exited", "code": 0}',NULL,1.79877694283010077477e+09,1.79877694283657598495e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{"rows": "7"}',NULL);
INSERT INTO "task_run" VALUES(3,1,'etl/load','FAILED','exit 1, attempt 2 of 2','2027-01-01/3.2.1a2cf75f0fe',1,1,NULL,'[]','[]',1,'FAILED',0,NULL,1.79877694283794379234e+09,1.79877694284613156319e+09,'{"is": "Exited", "code": 1, "tries": {"is": "Tries", "number": 2, "allowed": 2}}',NULL,1.79877694284323334694e+09,1.79877694285815310478e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[["MEMBER", "etl/fetch", 1, 1, "SUCCESS", false]]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(4,1,'etl/report','BLOCKED','needs load',NULL,0,0,NULL,'[]','[]',0,NULL,0,NULL,NULL,NULL,'{"is": "Blocked", "needs": {"is": "Some", "names": ["load"], "total": 1}}','{"is": "ForDependency"}',NULL,1.79877694285888171196e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(5,5,'far','SUCCESS','','2027-01-01/5.1.1a2cf75f0ca',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877694279462051392e+09,1.79877694279462051392e+09,'{"is": "Exited", "code": 0}',NULL,1.79877694376164770126e+09,1.79877694376451730728e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(6,6,'held','ACTIVE','held by ops: maintenance',NULL,0,0,NULL,'[]','[]',0,NULL,0,NULL,1.79877694279760122299e+09,NULL,NULL,'{"is": "ForHold", "since": 1798776942.7976012, "reason": "held by ops: maintenance"}',NULL,NULL,0,1,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(7,7,'long','RUNNING','','2027-01-01/7.1.1a2cf75f0cf',0,1,NULL,'[]','[]',0,NULL,0,NULL,1.79877694279966378212e+09,NULL,'{"is": "InProgress"}',NULL,1.79877694283010029793e+09,NULL,0,1,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(8,8,'tick','SUCCESS','','2027-01-01/8.1.1a2cf75f19f',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877694300709891319e+09,1.79877694300709891319e+09,'{"is": "Exited", "code": 0}',NULL,1.79877694301586055756e+09,1.7987769430181748867e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(9,9,'tick','SUCCESS','','2027-01-01/9.1.1a2cf75f580',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877694400068283081e+09,1.79877694400068283081e+09,'{"is": "Exited", "code": 0}',NULL,1.79877694400336360931e+09,1.79877694400779628754e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(10,10,'drop','SUCCESS','','2027-01-01/10.1.1a2cf75f5a8',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877694402441716194e+09,1.7987769440405318737e+09,'{"is": "Exited", "code": 0}',NULL,1.79877694404542136192e+09,1.79877694404710221291e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,0.0,'{}',NULL);
INSERT INTO "task_run" VALUES(12,11,'feed/fetch','SKIPPED','marked SKIPPED by ops','2027-01-01/12.1.1a2cf75f603',0,1,NULL,'[]','[]',2,'SKIPPED',0,NULL,1.79877694413184404373e+09,1.79877694413184404373e+09,'{"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}',NULL,1.79877694413837766647e+09,1.79877694422420358658e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,8.059215545654296875e-02,'{}',NULL);
INSERT INTO "task_run" VALUES(14,13,'report/send','SUCCESS','','2027-01-01/14.1.1a2cf75f611',0,1,NULL,'[]','[]',1,'SUCCESS',0,NULL,1.79877694414581418037e+09,1.79877694414581418037e+09,'{"is": "Exited", "code": 0}',NULL,1.79877694415365982056e+09,1.79877694415568232536e+09,0,0,NULL,NULL,NULL,NULL,NULL,'[]','[["JOB", "feed", 11, 1, "SUCCESS", false]]','{"is": "Stale", "name": "feed/fetch", "run_id": 11, "by": {"is": "ByOperator", "action": {"is": "Action", "value": "MARKED"}, "actor": "ops", "state": {"is": "State", "value": "SKIPPED"}}}',NULL,0.0,'{}',NULL);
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
INSERT INTO "worker" VALUES('batch-4facea5d021b','batch','["elsewhere"]',0,2.16,1.79877694372526574135e+09,1,NULL,NULL);
CREATE INDEX run_by_date_and_due ON run (job, run_date, due_at, work);
CREATE INDEX run_bad ON run (state) WHERE state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED');
CREATE INDEX run_by_batch ON run (batch_at) WHERE batch_at IS NOT NULL;
CREATE INDEX run_by_stage ON run (stage);
CREATE INDEX run_by_date ON run (job, run_date);
CREATE INDEX run_by_job ON run (job);
CREATE INDEX run_by_version ON run (version);
CREATE INDEX run_by_due ON run (job, due_at, work);
CREATE INDEX link_awaited ON link (run_id) WHERE awaited;
CREATE INDEX ix_link_work ON link (work);
CREATE INDEX task_run_bypassed ON task_run (run_id) WHERE bypassed IS NOT NULL;
CREATE INDEX task_run_repaired ON task_run (run_id) WHERE repaired IS NOT NULL;
CREATE INDEX ix_task_run_full_name ON task_run (full_name);
CREATE INDEX task_run_live ON task_run (id) WHERE state IN ('TRIGGER', 'STARTED', 'RUNNING');
CREATE INDEX task_run_by_run ON task_run (run_id, full_name);
CREATE INDEX task_run_stale ON task_run (run_id) WHERE stale IS NOT NULL;
CREATE INDEX task_run_bad ON task_run (state) WHERE state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED');
CREATE INDEX ix_problem_ended_at ON problem (ended_at);
CREATE INDEX ix_problem_goes_on ON problem (goes_on);
CREATE INDEX ix_problem_revision ON problem (revision);
CREATE INDEX ix_grid_row_job ON grid_row (job);
CREATE INDEX grid_row_in_order ON grid_row (place, job, member_place, item_place);
CREATE INDEX ix_grid_row_revision ON grid_row (revision);
CREATE INDEX ix_journal_name ON journal (name);
CREATE INDEX ix_event_key ON event ("key");
CREATE INDEX ix_delivery_due_at ON delivery (due_at);
COMMIT;
