import { expect, test } from "./playground";

test("a pull query follows the playhead", async ({ playground }) => {
  await playground.write(`send sales
  1s till {"item": "tea", "cups": 2}
  2s till {"item": "tea", "cups": 3}

CREATE TABLE sold AS SELECT item, SUM(cups) AS cups FROM sales GROUP BY item;
SELECT * FROM sold;`);
  const rows = await playground.rows("SELECT");
  await expect(rows).toHaveText(["tea5"]);
  await playground.button("Step back").click();
  await expect(rows).toHaveText(["tea2"]);
});

test("a user function can use a regular expression and a time zone", async ({ playground }) => {
  await playground.write(`send logins
  0s a {"pin": "1234"}

CREATE FUNCTION hide(pin STRING) RETURNS STRING AS REGEXP_REPLACE(pin, '(?<=.).', '*');
SELECT hide(pin) AS pin, TIMESTAMPTOSTRING(ROWTIME, 'HH:mm z', 'Asia/Tokyo') AS seen FROM logins EMIT CHANGES;`);
  await expect(await playground.rows("Results")).toHaveText([/1\*\*\*09:00 JST/]);
});
