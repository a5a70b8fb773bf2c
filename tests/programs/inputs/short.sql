CREATE TABLE islands(name VARCHAR(20) PRIMARY KEY, area DECIMAL(6, 2));
INSERT INTO islands VALUES ('north', 1.5), ('south', 12.25), ('east', 0.75);
SELECT UPPER(name), area / SUM(area) OVER () FROM islands ORDER BY area DESC;
