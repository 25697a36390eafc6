{{ include "common.pool" (dict "root" . "name" .Chart.Name "pool" .Values.pool) }}
