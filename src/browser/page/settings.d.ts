/// <reference path="../hooks/settings.d.ts" />
