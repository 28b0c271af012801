BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE attempt (
	"key" VARCHAR NOT NULL, 
	task_run_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	cmd VARCHAR NOT NULL, 
	boot VARCHAR NOT NULL, 
	decided_at DOUBLE NOT NULL, 
	host VARCHAR, 
	queue VARCHAR, 
	worker VARCHAR, 
	unheard_since DOUBLE, 
	pid INTEGER, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	ending VARCHAR(16), 
	exit_code INTEGER, 
	detail VARCHAR NOT NULL, 
	PRIMARY KEY ("key"), 
	CONSTRAINT one_attempt_for_each_number UNIQUE (task_run_id, number)
);
INSERT INTO "attempt" VALUES('2026-12-31/3.1.1a2c99cbd88',3,1,'true','another-boot',1.79867882228037786484e+09,'batch',NULL,NULL,NULL,2672,1.79867882336462855339e+09,1.79867882337696647644e+09,'EXITED',0,'');
INSERT INTO "attempt" VALUES('2026-12-31/6.1.1a2c99cc317',6,1,'echo rows=7 >> $EASYTASK_OUTPUT','another-boot',1.79867882370318651199e+09,'batch',NULL,NULL,NULL,2748,1.79867882379803323746e+09,1.79867882380851411819e+09,'EXITED',0,'');
INSERT INTO "attempt" VALUES('2026-12-31/10.1.1a2c99cc317',10,1,'true','another-boot',1.79867882370398283005e+09,'elsewhere','elsewhere','batch-2dea0d72',NULL,2951,1.79867882496807742119e+09,1.79867882499109983444e+09,'EXITED',0,'');
INSERT INTO "attempt" VALUES('2026-12-31/14.1.1a2c99cc318',14,1,'echo $$ >> long.ran; until [ -e long.gate ]; do sleep 0.02; done','another-boot',1.79867882370429468155e+09,'batch',NULL,NULL,NULL,2752,1.79867882379246449471e+09,NULL,NULL,NULL,'');
INSERT INTO "attempt" VALUES('2026-12-31/7.1.1a2c99cc4bb',7,1,'test -e mended','another-boot',1.7986788241239554882e+09,'batch',NULL,NULL,NULL,2837,1.79867882426290750504e+09,1.79867882426577568054e+09,'EXITED',1,'');
INSERT INTO "attempt" VALUES('2026-12-31/16.1.1a2c99cc4d1',16,1,'true','another-boot',1.7986788241452460289e+09,'batch',NULL,NULL,NULL,2839,1.79867882426406574249e+09,1.79867882427581357956e+09,'EXITED',0,'');
INSERT INTO "attempt" VALUES('2026-12-31/7.2.1a2c99cc54e',7,2,'test -e mended','another-boot',1.79867882427041554451e+09,'batch',NULL,NULL,NULL,2852,1.79867882435239338875e+09,1.79867882437149739265e+09,'EXITED',1,'');
INSERT INTO "attempt" VALUES('2026-12-31/18.1.1a2c99cc8dc',18,1,'true','another-boot',1.79867882518099117279e+09,'batch',NULL,NULL,NULL,3045,1.79867882526708221436e+09,1.79867882529502868652e+09,'EXITED',0,'');
CREATE TABLE definition (
	version VARCHAR NOT NULL, 
	job VARCHAR NOT NULL, 
	document JSON NOT NULL, 
	sources JSON NOT NULL, 
	loaded_at DOUBLE NOT NULL, 
	PRIMARY KEY (version)
);
INSERT INTO "definition" VALUES('d1fce85cbbd3544b','etl','{"name": "etl", "cron": "0 3 29 2 *", "tasks": [{"name": "fetch", "cmd": "echo rows=7 >> $EASYTASK_OUTPUT"}, {"name": "load", "cmd": "test -e mended", "dependency": "V:fetch.rows > 0", "retry_attempts": 1, "alert": "hook"}, {"name": "report", "cmd": "true", "dependency": "S:load"}]}','{"etl/fetch": ["jobs/jobs.json", 6], "etl/load": ["jobs/jobs.json", 10], "etl/report": ["jobs/jobs.json", 17], "etl": ["jobs/jobs.json", 2]}',1.79867882229790449142e+09);
INSERT INTO "definition" VALUES('22206c0fdf81f744','billing','{"name": "billing", "dependency": "S:etl", "tasks": [{"name": "invoice", "cmd": "echo $$ >> invoice.ran"}]}','{"billing/invoice": ["jobs/jobs.json", 28], "billing": ["jobs/jobs.json", 24]}',1.79867882229790449142e+09);
INSERT INTO "definition" VALUES('c324212f4d636cfd','tick','{"cmd": "true", "name": "tick", "every": "1s"}','{"tick": ["jobs/jobs.json", 34]}',1.79867882229790449142e+09);
INSERT INTO "definition" VALUES('c4f5b553a064a976','far','{"cmd": "true", "name": "far", "run_on_host": "elsewhere"}','{"far": ["jobs/jobs.json", 39]}',1.79867882229790449142e+09);
INSERT INTO "definition" VALUES('de5dd0fc0256502f','held','{"cmd": "echo $$ >> held.ran", "name": "held"}','{"held": ["jobs/jobs.json", 44]}',1.79867882229790449142e+09);
INSERT INTO "definition" VALUES('c343c7f904ec482f','long','{"cmd": "echo $$ >> long.ran; until [ -e long.gate ]; do sleep 0.02; done", "name": "long"}','{"long": ["jobs/jobs.json", 48]}',1.79867882229790449142e+09);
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
	PRIMARY KEY (id)
);
INSERT INTO "delivery" VALUES(1,1.79867882445720386505e+09,'etl/load',7,'FAILED','hook','{}','etl/load FAILED','etl/load is FAILED in the run of 2026-12-31: exit 1, attempt 2 of 2.

On batch: easytask -C /srv/ops why etl/load',1,NULL,NULL,1.79867882886873221397e+09);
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
	PRIMARY KEY (id)
);
INSERT INTO "event" VALUES(1,'START',NULL,'ops','scheduler',1.79867882055420064926e+09,1,'started as a service, as process 31235',NULL,NULL,'{}',NULL,NULL);
INSERT INTO "event" VALUES(2,'RECOVERY',NULL,'ops','scheduler',1.7986788222976565361e+09,1,'missed 1 trigger',NULL,NULL,'{}',NULL,NULL);
INSERT INTO "event" VALUES(3,'HOLD','held','ops','cli',1.79867882364032149315e+09,1,'held is held; what is running goes on','maintenance',NULL,'{}','d7aeaeed6bc4ea1c1c7669a9','61a861af1e2be52058cabd2a122653c35ceb3ce5b52c3d8d131e61cd4154a803');
INSERT INTO "event" VALUES(4,'FORCE_RUN_TASK','etl','ops','cli',1.79867882370391082764e+09,1,'started a new run for 2026-12-31',NULL,5,'{}','3820828ea2baf1d27b91f8c6','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806');
INSERT INTO "event" VALUES(5,'FORCE_RUN_TASK','far','ops','cli',1.79867882370415210724e+09,1,'started a new run for 2026-12-31',NULL,9,'{}','3820828ea2baf1d27b91f8c6','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806');
INSERT INTO "event" VALUES(6,'FORCE_RUN_TASK','held','ops','cli',1.79867882370428419113e+09,1,'started a new run for 2026-12-31; it waits for a release, as it is held by ops: maintenance',NULL,11,'{}','3820828ea2baf1d27b91f8c6','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806');
INSERT INTO "event" VALUES(7,'FORCE_RUN_TASK','long','ops','cli',1.79867882370446276665e+09,1,'started a new run for 2026-12-31',NULL,13,'{}','3820828ea2baf1d27b91f8c6','962061396d76c122b90e3c8554f04ef7879b02780c620a80e7c9d92a2c485806');
INSERT INTO "event" VALUES(8,'DISABLE_TASK','tick','ops','cli',1.79867882579502868652e+09,1,'disabled until it is enabled',NULL,NULL,'{}','b16f5fe7d804d63b25efbe7a','fe89ebd6432f243594b4e5b6445e4080b3fe51e3bdd64dc2c9c4b1c895762520');
INSERT INTO "event" VALUES(9,'NOTE','etl','ops','cli',1.79867882590675592422e+09,1,'noted on the run of 2026-12-31','Zoë''s on it',5,'{}','4278bdd794f20b1e91853785','feee87470c115df2a2bc9b9793d039f1c67a1a1a113493f8a5bab5b67e532c11');
CREATE TABLE grid_row (
	name VARCHAR NOT NULL, 
	job VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	place INTEGER NOT NULL, 
	member_place INTEGER NOT NULL, 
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
	revision INTEGER NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "grid_row" VALUES('etl','etl','group',0,0,NULL,'FAILED','load failed','["note by ops: Zo\u00eb''s on it"]',5,'2026-12-31',1.79867882370318651199e+09,1.79867882441380047798e+09,0,NULL,NULL,3,3,1835406000.0,0,0,0,0,NULL,NULL,NULL,NULL,'["F", 5, []]',13);
INSERT INTO "grid_row" VALUES('etl/fetch','etl','task',0,1,NULL,'SUCCESS','','[]',6,'2026-12-31',1.79867882379803323746e+09,1.79867882380851411819e+09,1,'2026-12-31/6.1.1a2c99cc317',0,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["S", 6, [0.01]]',6);
INSERT INTO "grid_row" VALUES('etl/load','etl','task',0,2,NULL,'FAILED','exit 1, attempt 2 of 2','[]',7,'2026-12-31',1.79867882426290750504e+09,1.79867882437149739265e+09,2,'2026-12-31/7.2.1a2c99cc54e',1,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["F", 7, []]',8);
INSERT INTO "grid_row" VALUES('etl/report','etl','task',0,3,NULL,'BLOCKED','needs load','[]',8,'2026-12-31',NULL,1.79867882441380047798e+09,0,NULL,NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["B", 8, []]',8);
INSERT INTO "grid_row" VALUES('billing','billing','group',1,0,NULL,'IDLE','runs after etl','[]',NULL,NULL,NULL,NULL,0,NULL,NULL,0,1,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", 0, []]',2);
INSERT INTO "grid_row" VALUES('billing/invoice','billing','task',1,1,NULL,'IDLE','','[]',NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", 0, []]',2);
INSERT INTO "grid_row" VALUES('tick','tick','task',2,0,NULL,'SUCCESS','','["disabled by ops"]',18,'2026-12-31',1.79867882526708221436e+09,1.79867882529502868652e+09,1,'2026-12-31/18.1.1a2c99cc8dc',0,0,0,NULL,0,1,0,0,NULL,NULL,NULL,NULL,'["SSS", 18, [0.012, 0.012, 0.028]]',12);
INSERT INTO "grid_row" VALUES('far','far','task',3,0,NULL,'SUCCESS','','[]',10,'2026-12-31',1.79867882496807742119e+09,1.79867882499109983444e+09,1,'2026-12-31/10.1.1a2c99cc317',0,0,0,NULL,0,0,0,0,NULL,'elsewhere',NULL,NULL,'["S", 10, [0.023]]',9);
INSERT INTO "grid_row" VALUES('held','held','task',4,0,NULL,'ACTIVE','held by ops: maintenance','[]',12,'2026-12-31',NULL,NULL,0,NULL,NULL,0,0,NULL,0,0,1,0,NULL,NULL,NULL,NULL,'["", 0, []]',5);
INSERT INTO "grid_row" VALUES('long','long','task',5,0,NULL,'RUNNING','','[]',14,'2026-12-31',1.79867882379246449471e+09,NULL,1,'2026-12-31/14.1.1a2c99cc318',NULL,0,0,NULL,0,0,0,0,NULL,NULL,NULL,NULL,'["", 0, []]',6);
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
	lapse VARCHAR, 
	flags JSON NOT NULL, 
	latest_run_id INTEGER, 
	upstreams VARCHAR NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "job" VALUES('etl','d1fce85cbbd3544b',0,0,0,1.79867882044469070435e+09,1.79867882044469070435e+09,NULL,'{}',5,'');
INSERT INTO "job" VALUES('billing','22206c0fdf81f744',1,0,0,1.79867882044469070435e+09,1.79867882044469070435e+09,NULL,'{}',NULL,'etl');
INSERT INTO "job" VALUES('tick','c324212f4d636cfd',2,0,0,1.79867882044469070435e+09,1798678825.0,NULL,'{"tick": {"frozen": {}, "unfrozen": null, "disabled": "disabled by ops", "enabled": false}}',17,'');
INSERT INTO "job" VALUES('far','c4f5b553a064a976',3,0,0,1.79867882044469070435e+09,1.79867882044469070435e+09,NULL,'{}',9,'');
INSERT INTO "job" VALUES('held','de5dd0fc0256502f',4,0,0,1.79867882044469070435e+09,1.79867882044469070435e+09,NULL,'{}',11,'');
INSERT INTO "job" VALUES('long','c343c7f904ec482f',5,0,0,1.79867882044469070435e+09,1.79867882044469070435e+09,NULL,'{}',13,'');
CREATE TABLE journal (
	id INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	name VARCHAR NOT NULL, 
	run_id INTEGER, 
	state VARCHAR(16), 
	reason VARCHAR NOT NULL, 
	shown BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "journal" VALUES(1,1.79867882044469070435e+09,'etl',NULL,'IDLE','',1);
INSERT INTO "journal" VALUES(2,1.79867882044469070435e+09,'etl/fetch',NULL,'IDLE','',1);
INSERT INTO "journal" VALUES(3,1.79867882044469070435e+09,'etl/load',NULL,'IDLE','',1);
INSERT INTO "journal" VALUES(4,1.79867882044469070435e+09,'etl/report',NULL,'IDLE','',1);
INSERT INTO "journal" VALUES(5,1.79867882044469070435e+09,'billing',NULL,'IDLE','runs after etl',1);
INSERT INTO "journal" VALUES(6,1.79867882044469070435e+09,'billing/invoice',NULL,'IDLE','',1);
INSERT INTO "journal" VALUES(7,1.79867882044469070435e+09,'tick',NULL,'IDLE','',1);
INSERT INTO "journal" VALUES(8,1.79867882044469070435e+09,'far',NULL,'IDLE','runs when forced',1);
INSERT INTO "journal" VALUES(9,1.79867882044469070435e+09,'held',NULL,'IDLE','runs when forced',1);
INSERT INTO "journal" VALUES(10,1.79867882044469070435e+09,'long',NULL,'IDLE','runs when forced',1);
INSERT INTO "journal" VALUES(11,1.79867882228037786484e+09,'tick',1,'SKIPPED','missed its trigger of 2026-12-31 01:00:21, noticed 1.3s late',0);
INSERT INTO "journal" VALUES(12,1.79867882228037786484e+09,'tick',3,'ACTIVE','triggered',0);
INSERT INTO "journal" VALUES(13,1.79867882228037786484e+09,'tick',3,'TRIGGER','',1);
INSERT INTO "journal" VALUES(14,1.79867882336647772789e+09,'tick',4,'SKIPPED','overlap: its trigger of 2026-12-31 01:00:23 was skipped, as the last run was at work',0);
INSERT INTO "journal" VALUES(15,1.79867882346520209312e+09,'tick',3,'STARTED','',1);
INSERT INTO "journal" VALUES(16,1.79867882346538305283e+09,'tick',3,'RUNNING','',1);
INSERT INTO "journal" VALUES(17,1.79867882346544265747e+09,'tick',3,'SUCCESS','',1);
INSERT INTO "journal" VALUES(18,1.79867882370318651199e+09,'etl/fetch',6,'ACTIVE','forced by ops',0);
INSERT INTO "journal" VALUES(19,1.79867882370318651199e+09,'etl/load',7,'ACTIVE','forced by ops',0);
INSERT INTO "journal" VALUES(20,1.79867882370318651199e+09,'etl/report',8,'ACTIVE','forced by ops',0);
INSERT INTO "journal" VALUES(21,1.79867882370318651199e+09,'etl',5,'ACTIVE','forced by ops',0);
INSERT INTO "journal" VALUES(22,1.79867882370318651199e+09,'etl',5,'ACTIVE','',0);
INSERT INTO "journal" VALUES(23,1.79867882370318651199e+09,'etl/load',7,'ACTIVE','waits for fetch',1);
INSERT INTO "journal" VALUES(24,1.79867882370318651199e+09,'etl/report',8,'ACTIVE','waits for load',1);
INSERT INTO "journal" VALUES(25,1.79867882370318651199e+09,'etl/fetch',6,'TRIGGER','',1);
INSERT INTO "journal" VALUES(26,1.79867882370318651199e+09,'etl',5,'RUNNING','',1);
INSERT INTO "journal" VALUES(27,1.79867882370398283005e+09,'far',10,'ACTIVE','forced by ops',0);
INSERT INTO "journal" VALUES(28,1.79867882370398283005e+09,'far',10,'TRIGGER','waits for a worker on elsewhere',1);
INSERT INTO "journal" VALUES(29,1.79867882370416331291e+09,'held',12,'ACTIVE','forced by ops',0);
INSERT INTO "journal" VALUES(30,1.79867882370416331291e+09,'held',12,'ACTIVE','held by ops: maintenance',1);
INSERT INTO "journal" VALUES(31,1.79867882370429468155e+09,'long',14,'ACTIVE','forced by ops',0);
INSERT INTO "journal" VALUES(32,1.79867882370429468155e+09,'long',14,'TRIGGER','',1);
INSERT INTO "journal" VALUES(33,1.79867882412353682518e+09,'etl/fetch',6,'STARTED','',1);
INSERT INTO "journal" VALUES(34,1.7986788241238617897e+09,'etl/fetch',6,'RUNNING','',1);
INSERT INTO "journal" VALUES(35,1.7986788241239554882e+09,'etl/fetch',6,'SUCCESS','',1);
INSERT INTO "journal" VALUES(36,1.7986788241239554882e+09,'etl/load',7,'TRIGGER','',1);
INSERT INTO "journal" VALUES(37,1.79867882414515542984e+09,'long',14,'STARTED','',1);
INSERT INTO "journal" VALUES(38,1.79867882414521193504e+09,'long',14,'RUNNING','',1);
INSERT INTO "journal" VALUES(39,1.7986788241452460289e+09,'tick',16,'ACTIVE','triggered',0);
INSERT INTO "journal" VALUES(40,1.7986788241452460289e+09,'tick',16,'TRIGGER','',1);
INSERT INTO "journal" VALUES(41,1.7986788242698931694e+09,'etl/load',7,'STARTED','',1);
INSERT INTO "journal" VALUES(42,1.79867882427017402649e+09,'etl/load',7,'RUNNING','',1);
INSERT INTO "journal" VALUES(43,1.79867882427026534081e+09,'etl/load',7,'RESTARTING','exit 1, attempt 1 of 2',1);
INSERT INTO "journal" VALUES(44,1.79867882427041554451e+09,'etl/load',7,'TRIGGER','attempt 2 of 2',1);
INSERT INTO "journal" VALUES(45,1.79867882434974932671e+09,'tick',16,'STARTED','',1);
INSERT INTO "journal" VALUES(46,1.79867882434987664223e+09,'tick',16,'RUNNING','',1);
INSERT INTO "journal" VALUES(47,1.7986788243499121666e+09,'tick',16,'SUCCESS','',1);
INSERT INTO "journal" VALUES(48,1.79867882441349506378e+09,'etl/load',7,'STARTED','attempt 2 of 2',1);
INSERT INTO "journal" VALUES(49,1.7986788244137172699e+09,'etl/load',7,'RUNNING','attempt 2 of 2',1);
INSERT INTO "journal" VALUES(50,1.79867882441380047798e+09,'etl/load',7,'FAILED','exit 1, attempt 2 of 2',1);
INSERT INTO "journal" VALUES(51,1.79867882441380047798e+09,'etl/report',8,'BLOCKED','needs load',1);
INSERT INTO "journal" VALUES(52,1.79867882441380047798e+09,'etl',5,'FAILED','load failed',1);
INSERT INTO "journal" VALUES(53,1.79867882441407370567e+09,'far',10,'STARTED','',1);
INSERT INTO "journal" VALUES(54,1.79867882499758505821e+09,'far',10,'RUNNING','',1);
INSERT INTO "journal" VALUES(55,1.79867882499773287773e+09,'far',10,'SUCCESS','',1);
INSERT INTO "journal" VALUES(56,1.79867882518099117279e+09,'tick',18,'ACTIVE','triggered',0);
INSERT INTO "journal" VALUES(57,1.79867882518099117279e+09,'tick',18,'TRIGGER','',1);
INSERT INTO "journal" VALUES(58,1.79867882548843979836e+09,'tick',18,'STARTED','',1);
INSERT INTO "journal" VALUES(59,1.79867882548859429359e+09,'tick',18,'RUNNING','',1);
INSERT INTO "journal" VALUES(60,1.79867882548863148689e+09,'tick',18,'SUCCESS','',1);
CREATE TABLE run (
	id INTEGER NOT NULL, 
	job VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	version VARCHAR NOT NULL, 
	origin VARCHAR(16) NOT NULL, 
	trigger_at DOUBLE, 
	scheduled_at DOUBLE NOT NULL, 
	run_date DATE NOT NULL, 
	opened_at DOUBLE NOT NULL, 
	phase VARCHAR(16) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	reason VARCHAR NOT NULL, 
	count INTEGER NOT NULL, 
	cause VARCHAR, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	admitted BOOLEAN NOT NULL, 
	provisional BOOLEAN NOT NULL, 
	void BOOLEAN NOT NULL, 
	outranks_triggers BOOLEAN NOT NULL, 
	quiet BOOLEAN NOT NULL, 
	late BOOLEAN NOT NULL, 
	forced BOOLEAN NOT NULL, 
	terminated VARCHAR, 
	note VARCHAR, 
	pairings JSON NOT NULL, 
	released JSON NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT one_run_for_each_trigger UNIQUE (job, trigger_at)
);
INSERT INTO "run" VALUES(1,'tick','task','c324212f4d636cfd','MISSED',1798678821.0,1798678821.0,'2026-12-31',1.79867882228037786484e+09,'CLOSED','SKIPPED','missed its trigger of 2026-12-31 01:00:21, noticed 1.3s late',1,NULL,NULL,1.79867882228037786484e+09,0,0,0,0,0,0,0,NULL,NULL,'{}','[]');
INSERT INTO "run" VALUES(2,'tick','task','c324212f4d636cfd','TRIGGER',1798678822.0,1798678822.0,'2026-12-31',1.79867882228037786484e+09,'CLOSED','SUCCESS','',1,NULL,1.79867882228037786484e+09,1.79867882346544265747e+09,1,0,0,0,0,0,0,NULL,NULL,'{}','[]');
INSERT INTO "run" VALUES(4,'tick','task','c324212f4d636cfd','OVERLAPPED',1798678823.0,1798678823.0,'2026-12-31',1.79867882336647772789e+09,'CLOSED','SKIPPED','overlap: its trigger of 2026-12-31 01:00:23 was skipped, as the last run was at work',1,NULL,NULL,1.79867882336647772789e+09,0,0,0,0,0,0,0,NULL,NULL,'{}','[]');
INSERT INTO "run" VALUES(5,'etl','group','d1fce85cbbd3544b','FORCED',NULL,1.79867882370318651199e+09,'2026-12-31',1.79867882370318651199e+09,'CLOSED','FAILED','load failed',1,NULL,1.79867882370318651199e+09,1.79867882441380047798e+09,1,0,0,1,0,0,1,NULL,'note by ops: Zoë''s on it','{}','[]');
INSERT INTO "run" VALUES(9,'far','task','c4f5b553a064a976','FORCED',NULL,1.79867882370398283005e+09,'2026-12-31',1.79867882370398283005e+09,'CLOSED','SUCCESS','',1,NULL,1.79867882370398283005e+09,1.79867882499773287773e+09,1,0,0,1,0,0,1,NULL,NULL,'{}','[]');
INSERT INTO "run" VALUES(11,'held','task','de5dd0fc0256502f','FORCED',NULL,1.79867882370416331291e+09,'2026-12-31',1.79867882370416331291e+09,'WORKING','ACTIVE','',1,NULL,NULL,NULL,1,0,0,1,0,0,1,NULL,NULL,'{}','[]');
INSERT INTO "run" VALUES(13,'long','task','c343c7f904ec482f','FORCED',NULL,1.79867882370429468155e+09,'2026-12-31',1.79867882370429468155e+09,'WORKING','RUNNING','',1,NULL,1.79867882370429468155e+09,NULL,1,0,0,1,0,0,1,NULL,NULL,'{}','[]');
INSERT INTO "run" VALUES(15,'tick','task','c324212f4d636cfd','TRIGGER',1798678824.0,1798678824.0,'2026-12-31',1.7986788241452460289e+09,'CLOSED','SUCCESS','',1,NULL,1.7986788241452460289e+09,1.7986788243499121666e+09,1,0,0,0,0,0,0,NULL,NULL,'{}','[]');
INSERT INTO "run" VALUES(17,'tick','task','c324212f4d636cfd','TRIGGER',1798678825.0,1798678825.0,'2026-12-31',1.79867882518099117279e+09,'CLOSED','SUCCESS','',1,NULL,1.79867882518099117279e+09,1.79867882548863148689e+09,1,0,0,0,0,0,0,NULL,NULL,'{}','[]');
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
	PRIMARY KEY (id)
);
INSERT INTO "scheduler" VALUES(1,1.79867882012558841705e+09,NULL,'94710a60538941ab887c9d10687aeb41',0,2,'{"timezone": "UTC", "day_starts": "00:00:00", "definitions": [], "grace": 300.0, "kill_grace": 10.0, "keep": 7776000.0, "max_parallel": 64, "pools": {}, "pass_env": [], "local_hosts": [], "embed": true, "share_with": null, "operators": [], "state_dir": null, "api": null, "broker": "**********", "notifiers": {"hook": "**********"}, "alert": null, "heartbeat": null, "heartbeat_every": 60.0}','{}',1.79867882336691379547e+09,1.79867882044469070435e+09,0.0,0);
CREATE TABLE task_run (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	full_name VARCHAR NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	reason VARCHAR NOT NULL, 
	attempt_key VARCHAR, 
	failures INTEGER NOT NULL, 
	ready_at DOUBLE, 
	wake_at DOUBLE, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	provisional BOOLEAN NOT NULL, 
	ignored BOOLEAN NOT NULL, 
	forced BOOLEAN NOT NULL, 
	frozen VARCHAR, 
	held_back BOOLEAN NOT NULL, 
	stopping VARCHAR, 
	note VARCHAR, 
	awaits JSON NOT NULL, 
	"values" JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "task_run" VALUES(3,2,'tick','SUCCESS','','2026-12-31/3.1.1a2c99cbd88',0,1.79867882228037786484e+09,NULL,1.79867882336462855339e+09,1.79867882337696647644e+09,0,0,0,NULL,0,NULL,NULL,'[]','{}');
INSERT INTO "task_run" VALUES(6,5,'etl/fetch','SUCCESS','','2026-12-31/6.1.1a2c99cc317',0,1.79867882370318651199e+09,NULL,1.79867882379803323746e+09,1.79867882380851411819e+09,0,0,0,NULL,0,NULL,NULL,'[]','{"rows": "7"}');
INSERT INTO "task_run" VALUES(7,5,'etl/load','FAILED','exit 1, attempt 2 of 2','2026-12-31/7.2.1a2c99cc54e',1,1.7986788241239554882e+09,NULL,1.79867882426290750504e+09,1.79867882437149739265e+09,0,0,0,NULL,0,NULL,NULL,'[]','{}');
INSERT INTO "task_run" VALUES(8,5,'etl/report','BLOCKED','needs load',NULL,0,NULL,NULL,NULL,1.79867882441380047798e+09,1,0,0,NULL,0,NULL,NULL,'[]','{}');
INSERT INTO "task_run" VALUES(10,9,'far','SUCCESS','','2026-12-31/10.1.1a2c99cc317',0,1.79867882370398283005e+09,NULL,1.79867882496807742119e+09,1.79867882499109983444e+09,0,0,0,NULL,0,NULL,NULL,'[]','{}');
INSERT INTO "task_run" VALUES(12,11,'held','ACTIVE','held by ops: maintenance',NULL,0,1.79867882370416331291e+09,NULL,NULL,NULL,0,0,1,NULL,0,NULL,NULL,'[]','{}');
INSERT INTO "task_run" VALUES(14,13,'long','RUNNING','','2026-12-31/14.1.1a2c99cc318',0,1.79867882370429468155e+09,NULL,1.79867882379246449471e+09,NULL,0,0,1,NULL,0,NULL,NULL,'[]','{}');
INSERT INTO "task_run" VALUES(16,15,'tick','SUCCESS','','2026-12-31/16.1.1a2c99cc4d1',0,1.7986788241452460289e+09,NULL,1.79867882426406574249e+09,1.79867882427581357956e+09,0,0,0,NULL,0,NULL,NULL,'[]','{}');
INSERT INTO "task_run" VALUES(18,17,'tick','SUCCESS','','2026-12-31/18.1.1a2c99cc8dc',0,1.79867882518099117279e+09,NULL,1.79867882526708221436e+09,1.79867882529502868652e+09,0,0,0,NULL,0,NULL,NULL,'[]','{}');
CREATE TABLE worker (
	id VARCHAR NOT NULL, 
	host VARCHAR NOT NULL, 
	queues JSON NOT NULL, 
	running INTEGER NOT NULL, 
	load DOUBLE NOT NULL, 
	last_seen DOUBLE NOT NULL, 
	reachable BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "worker" VALUES('batch-2dea0d72','batch','["elsewhere"]',0,6.89,1.79867883551868152618e+09,1);
CREATE INDEX ix_delivery_due_at ON delivery (due_at);
CREATE INDEX ix_event_key ON event ("key");
CREATE INDEX grid_row_in_order ON grid_row (place, job, member_place);
CREATE INDEX ix_grid_row_job ON grid_row (job);
CREATE INDEX ix_grid_row_revision ON grid_row (revision);
CREATE INDEX ix_journal_name ON journal (name);
CREATE INDEX run_by_date ON run (job, run_date);
CREATE INDEX run_bad ON run (state) WHERE state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED');
CREATE INDEX run_by_job ON run (job);
CREATE INDEX run_by_phase ON run (phase);
CREATE INDEX run_by_version ON run (version);
CREATE INDEX ix_task_run_full_name ON task_run (full_name);
CREATE INDEX task_run_bad ON task_run (state) WHERE state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED');
CREATE INDEX task_run_by_run ON task_run (run_id, full_name);
CREATE INDEX task_run_live ON task_run (id) WHERE state IN ('TRIGGER', 'STARTED', 'RUNNING');
COMMIT;
